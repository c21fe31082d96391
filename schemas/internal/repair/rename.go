package repair

import (
	"fmt"
	"strings"

	"github.com/schemaplay/schemaplay/schemas/document"
	"github.com/schemaplay/schemaplay/schemas/internal/validator"
)

// rename gives each required member that is missing the value of an undeclared
// one, if that is named by the member's title or by its name in another spelling.
func (j *judge) rename(r *validator.Rule, v *document.Node) result {
	m := result{value: v}
	if v.Kind != document.Object || len(r.Limits.Required) == 0 {
		return m
	}
	// Each undeclared member by its folded name. Two that fold alike are both left alone.
	strays := map[string][]int{}
	for i, member := range v.Members {
		if !j.knows(r, member.Key) {
			strays[foldName(member.Key)] = append(strays[foldName(member.Key)], i)
		}
	}
	present := keys(v)
	for _, name := range r.Limits.Required {
		spelling := foldName(name)
		if property := r.Property(name); len(strays[spelling]) == 0 && property != nil && property.Node.Get("title") != nil {
			spelling = foldName(property.Node.Get("title").Text)
		}
		found := strays[spelling]
		if present[name] || len(found) != 1 || spelling == "" {
			continue
		}
		delete(strays, spelling)
		if m.value == v {
			m.value = shallowCopy(v)
		}
		member := &m.value.Members[found[0]]
		message := fmt.Sprintf("the member %s came as %s", quote(name), quote(member.Key))
		m.repairs, member.Key = m.repairs.and(newRepair(renamedField, message, member.Value).below(document.Pointer("", name))), name
	}
	return m
}

// foldName leaves out letter case, spaces, hyphens and underscores.
func foldName(name string) string { return strings.ToLower(separators.Replace(name)) }

var separators = strings.NewReplacer(" ", "", "-", "", "_", "")
