// Package spelling finds the word that a user most likely meant.
package spelling

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the entry of known that word is most likely a misspelling of,
// or "" if none is close. Case, hyphens and underscores count for nothing.
func Nearest(word string, known []string) string {
	word = fold(word)
	length := utf8.RuneCountInString(word)
	nearest, least := "", min(length/3, 3)+1
	for _, candidate := range known {
		folded := fold(candidate)
		if len(word) > 2*len(folded)+4 {
			continue
		}
		distance := levenshtein.ComputeDistance(word, folded)
		if distance == 2 && sameLetters(word, folded) {
			distance = 1 // Swapped letters count as one typo.
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

func fold(word string) string { return strings.ToLower(dropSeparators.Replace(word)) }

func sameLetters(a, b string) bool {
	x, y := []rune(a), []rune(b)
	slices.Sort(x)
	slices.Sort(y)
	return slices.Equal(x, y)
}

var dropSeparators = strings.NewReplacer("_", "", "-", "")
