package typeinfo

import (
	"fmt"
	"reflect"
	"strings"
)

// A Field is a field of a struct, with its tags parsed.
type Field struct {
	Name     string
	Type     *Type
	Index    int
	Offset   uintptr
	Exported bool
	Embedded bool

	Transient bool     // Transient is set by `save:"-"`.
	OldNames  []string // OldNames come from `save:"was=A,was=B"`.
	BadTag    error    // BadTag is not nil if the save tag has any other form.
	NoPrefab  bool     // NoPrefab is set by `prefab:"-"`.
	Uniform   bool     // Uniform is set by `prefab:"uniform"`.
	Color     bool     // Color is set by `prefab:"color"`.
	Optional  bool     // Optional is set by `prefab:"optional"`.
}

// IsBlank reports whether f is named _, and so holds no value.
func (f Field) IsBlank() bool { return f.Name == "_" }

// IsReachable reports whether other packages can reach into f: it is exported,
// or it is an embedded struct, whose exported fields are promoted.
func (f Field) IsReachable() bool { return f.Exported || f.Embedded && f.Type.Kind == reflect.Struct }

func describeField(sf reflect.StructField) Field {
	save, prefab := sf.Tag.Get("save"), sf.Tag.Get("prefab")
	f := Field{
		Name: sf.Name, Type: Of(sf.Type), Index: sf.Index[0], Offset: sf.Offset,
		Exported: sf.IsExported(), Embedded: sf.Anonymous,
		Transient: save == "-", NoPrefab: prefab == "-", Uniform: prefab == "uniform", Color: prefab == "color",
		Optional: prefab == "optional",
	}
	if save != "" && !f.Transient {
		f.OldNames, f.BadTag = parseOldNames(save)
	}
	return f
}

func parseOldNames(tag string) (names []string, err error) {
	for option := range strings.SplitSeq(tag, ",") {
		name, ok := strings.CutPrefix(option, "was=")
		if !ok || name == "" {
			return nil, fmt.Errorf(`its tag save:%q is neither "-" nor like "was=OldName"`, tag)
		}
		names = append(names, name)
	}
	return names, nil
}
