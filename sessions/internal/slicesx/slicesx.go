// Package slicesx adds to the standard library's slices package.
package slicesx

// Map converts each item of a list. It returns nil for an empty list.
func Map[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	out := make([]To, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}
