package infer

import (
	"bytes"
	"crypto/sha256"
	"net/http"
	"slices"

	"github.com/schemaplay/schemaplay/engine"
	"github.com/schemaplay/schemaplay/providers/conversation"
	"github.com/schemaplay/schemaplay/providers/wire"
)

// Conversations groups another program's requests into conversations. The zero
// value is ready to use. It is not safe for concurrent use.
type Conversations struct {
	runs []*engine.Run
	// waiting holds the indexes of conversations, oldest first, under the digest
	// that their next request will start with.
	waiting map[digest][]int
}

// Runs returns a run for each conversation, in the order of their first turns.
func (c *Conversations) Runs() []*engine.Run { return slices.Clone(c.runs) }

// Add adds a turn to the conversation that it continues, or starts a new one. The
// turn needs its Model, one exchange, and that exchange's Request and Reply.
//
// Add returns the conversation's index and its run so far, which later calls do not change.
func (c *Conversations) Add(turn *engine.Turn) (int, *engine.Run) {
	turn.Cue = engine.CueStart
	index, turns := c.place(turn)
	c.runs[index] = newRun(turns)

	messages := turn.Request.Messages
	if turn.Reply.Failure == nil {
		messages = append(slices.Clip(messages), turn.Reply.Message)
	}
	if c.waiting == nil {
		c.waiting = map[digest][]int{}
	}
	next := digestOf(turn.Request.Model, conversation.Steps(messages))
	c.waiting[next] = append(c.waiting[next], index)
	return index, c.runs[index]
}

// A digest identifies a model and what has been said to it and by it.
type digest [sha256.Size]byte

func digestOf(model string, steps []conversation.Step) digest {
	hash := sha256.New()
	hash.Write([]byte(model))
	for _, s := range steps {
		hash.Write([]byte("\n" + string(s.Role) + "\n" + s.Text))
	}
	return digest(hash.Sum(nil))
}

// place finds or starts the turn's conversation. It returns the conversation's
// index and a copy of its turns that includes this one.
func (c *Conversations) place(turn *engine.Turn) (int, []*engine.Turn) {
	request, steps := turn.Request, conversation.Steps(turn.Request.Messages)
	if index, ok := c.take(digestOf(request.Model, steps), turn, retryScore); ok {
		turns := c.copyTurns(index)
		last := turns[len(turns)-1]
		last.Exchanges, last.Reply = slices.Concat(last.Exchanges, turn.Exchanges), turn.Reply
		return index, turns
	}

	// The steps after the model's last reply are new in this request.
	known := len(steps)
	for known > 0 && steps[known-1].Role != wire.Assistant {
		known--
	}
	for _, before := range [][]conversation.Step{steps[:known], steps} {
		if index, ok := c.take(digestOf(request.Model, before), turn, continuationScore); ok {
			return index, append(c.copyTurns(index), turn)
		}
	}
	c.runs = append(c.runs, nil)
	return len(c.runs) - 1, []*engine.Turn{turn}
}

// copyTurns returns turns that can be diagnosed while others read the originals.
func (c *Conversations) copyTurns(index int) []*engine.Turn {
	turns := slices.Clone(c.runs[index].Turns)
	for i, turn := range turns {
		turns[i] = new(*turn)
	}
	return turns
}

// retryScore is 1 if turn repeats a request that failed in a way that clients retry, and 0 otherwise.
func retryScore(turn, last *engine.Turn) int {
	before := last.LastExchange()
	temporary := before.Status < 400 || before.Status >= 500 ||
		slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, before.Status)
	if last.Reply.Failure != nil && temporary && bytes.Equal(before.Request, turn.LastExchange().Request) {
		return 1
	}
	return 0
}

// continuationScore rates turn as the one after last, given that their digests
// match. Conversations with the same messages can differ only in their call ids
// and system prompts. If they do not, either one will do.
func continuationScore(turn, last *engine.Turn) int {
	request := turn.Request
	if last.Reply.Failure != nil || len(request.Messages) <= len(last.Request.Messages) {
		return 0
	}
	score, ids := 1, conversation.CallIDs(append(slices.Clip(last.Request.Messages), last.Reply.Message))
	if slices.Equal(ids, conversation.CallIDs(request.Messages)) {
		score += 2
	}
	if request.System == last.Request.System {
		score++
	}
	return score
}

// take removes the waiting conversation whose last turn scores highest, and
// returns its index. It reports false if none scores above zero.
func (c *Conversations) take(key digest, turn *engine.Turn, score func(turn, last *engine.Turn) int) (int, bool) {
	best, highest := -1, 0
	for i, index := range c.waiting[key] {
		turns := c.runs[index].Turns
		if s := score(turn, turns[len(turns)-1]); s > highest {
			best, highest = i, s
		}
	}
	if best < 0 {
		return 0, false
	}
	index := c.waiting[key][best]
	if c.waiting[key] = slices.Delete(c.waiting[key], best, best+1); len(c.waiting[key]) == 0 {
		delete(c.waiting, key)
	}
	return index, true
}
