package main

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var releasedIn = flag.String("released", "", "add the API of the checkout in this `folder` to testdata/api.txt")

// testdata/api.txt lists what released code exports. apidiff cannot stand in for
// it, because it takes a type that has moved behind an alias for a changed one.
func TestTheReleasedAPIIsKept(t *testing.T) {
	const path = "testdata/api.txt"
	listing, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(listing), func(r rune) bool { return r == '\n' || r == '\r' })
	if *releasedIn != "" {
		released = slices.Compact(slices.Sorted(slices.Values(append(released, exportedAPI(t, *releasedIn)...))))
		if err := os.WriteFile(path, []byte(strings.Join(released, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	today := exportedAPI(t, ".")
	for _, line := range released {
		if !slices.Contains(today, line) {
			t.Errorf("no longer exported: %s", line)
		}
	}
}

// exportedAPI returns a line for each exported name, field and method of the public packages in a checkout.
func exportedAPI(t *testing.T, dir string) []string {
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./...")
	list.Dir = dir
	listing, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })

	var lines, renames []string
	for path := range exports {
		if !strings.HasPrefix(path, module) || strings.Contains(path, "/internal") {
			continue
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !token.IsExported(name) }) {
			object := pkg.Scope().Lookup(name)
			lines = append(lines, describe(path+"."+name, object)...)
			if _, isAlias := object.Type().(*types.Alias); isAlias {
				renames = append(renames, types.Unalias(object.Type()).String(), path+"."+name)
			}
		}
	}

	// A type is known by its public name, wherever it is defined.
	internalName := regexp.MustCompile(`[\w./]+/internal/[\w/]+\.\w+`)
	for i, line := range lines {
		line = internalName.ReplaceAllStringFunc(line, func(name string) string {
			if at := slices.Index(renames, name); at >= 0 {
				return renames[at+1]
			}
			return name
		})
		lines[i] = strings.ReplaceAll(line, module, "")
	}
	return lines
}

func describe(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, object.Type(), object.Val().ExactString())}
	case *types.TypeName:
		return describeType(name, object.Type())
	default:
		return []string{name + " " + typeText(object.Type())}
	}
}

func describeType(name string, t types.Type) []string {
	lines := []string{fmt.Sprintf("type %s %s", name, typeText(t.Underlying()))}
	if types.Comparable(t) {
		lines = append(lines, "type "+name+" is comparable")
	}
	if s, ok := t.Underlying().(*types.Struct); ok {
		lines[0] = "type " + name + " struct"
		for i := range s.NumFields() {
			if f := s.Field(i); f.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, f.Name(), typeText(f.Type()), s.Tag(i))))
			}
		}
	}
	for receiver, t := range map[string]types.Type{name: t, "*" + name: types.NewPointer(t)} {
		for method := range types.NewMethodSet(t).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, fmt.Sprintf("(%s).%s %s", receiver, method.Obj().Name(), typeText(method.Type())))
			}
		}
	}
	return lines
}

// typeText writes a type without the names of parameters and results.
func typeText(t types.Type) string {
	return soleResult.ReplaceAllString(parameterName.ReplaceAllString(t.String(), "$1$2"), ") $1")
}

var (
	parameterName = regexp.MustCompile(`(\(|, )#?[a-z_]\w* ([^(])`)
	soleResult    = regexp.MustCompile(`\) \(([^,()]+)\)$`)
)
