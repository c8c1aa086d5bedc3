// Gen writes the typed views, view.Of to view.Of8, from one template.
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/format"
	"log"
	"os"
	"strconv"
	"strings"
	"text/template"
)

//go:embed views.tmpl
var source string

// An arity is the number of components in a view.
type arity int

// Suffix returns the number that ends the names of the view's types.
func (n arity) Suffix() string {
	if n == 1 {
		return ""
	}
	return strconv.Itoa(int(n))
}

// List repeats a pattern for each component, with $T standing for its type
// parameter, $v for its variable and $i for its index.
func (n arity) List(pattern string) string { return n.Join(pattern, ", ") }

// Lines is like List, with one on each line.
func (n arity) Lines(pattern string) string { return n.Join(pattern, "\n") }

// Join is like List, with any separator.
func (n arity) Join(pattern, separator string) string {
	var items []string
	for i := range int(n) {
		r := strings.NewReplacer("$T", string(rune('A'+i)), "$v", string(rune('a'+i)), "$i", strconv.Itoa(i))
		items = append(items, r.Replace(pattern))
	}
	return strings.Join(items, separator)
}

func generate() ([]byte, error) {
	var text bytes.Buffer
	if err := template.Must(template.New("views").Parse(source)).Execute(&text, []arity{1, 2, 3, 4, 5, 6, 7, 8}); err != nil {
		return nil, fmt.Errorf("filling the template: %w", err)
	}
	return format.Source(text.Bytes())
}

func main() {
	code, err := generate()
	if err == nil {
		err = os.WriteFile("views_gen.go", code, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
