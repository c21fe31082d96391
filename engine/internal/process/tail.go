package process

import (
	"strings"
	"sync"
)

// A Tail keeps the end of what a program prints. It is safe for concurrent use.
type Tail struct {
	// Size is the most bytes to keep.
	Size int

	mu   sync.Mutex
	text []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-t.Size):]
	return len(p), nil
}

// String returns the text that was kept, without any bytes that are not UTF-8.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.text), "")
}
