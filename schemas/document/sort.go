package document

import (
	"slices"
	"strings"
)

// SortKeywords sorts the members of every object in n by key, so that equal
// schemas are written alike. The members of a "properties" keyword keep their
// order, because a model writes its answer in that order.
func (n *Node) SortKeywords() { n.sortKeywords(false) }

func (n *Node) sortKeywords(isProperties bool) {
	if !isProperties {
		slices.SortStableFunc(n.Members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	}
	for _, m := range n.Members {
		m.Value.sortKeywords(!isProperties && m.Key == "properties")
	}
	for _, item := range n.Items {
		item.sortKeywords(false)
	}
}
