package yamlfile

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// Visitor is called with a value and the field that it is, or is a part of. The path is valid only during the call.
type Visitor func(path Path, field Field, value reflect.Value) error

// Walk visits v and every value in it that [Encode] would write, parents first, until visit returns an error.
// It follows pointers, and does not go inside a [json.RawMessage].
func Walk(v any, visit Visitor) error {
	return walk(make(Path, 0, 16), Field{}, reflect.ValueOf(v), visit)
}

func walk(path Path, field Field, v reflect.Value, visit Visitor) error {
	if v = reflect.Indirect(v); !v.IsValid() {
		return nil
	}
	if err := visit(path, field, v); err != nil {
		return err
	}
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for _, inner := range LayoutOf(v.Type()).Fields {
			if value := v.FieldByIndex(inner.Index); !isAbsent(value) {
				if err := walk(append(path, inner.Key), inner, value, visit); err != nil {
					return err
				}
			}
		}
	case kind == reflect.Map, kind == reflect.Slice && v.Type() != rawType:
		for _, member := range members(v) {
			if err := walk(append(path, member.step), field, member.value, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// Check holds a value to what [Decode] asks of a file, and also refuses a required key whose value is empty.
// For a value that was made in Go, p is nil.
func (p *Positions) Check(v any) error {
	return Walk(v, func(path Path, field Field, value reflect.Value) error {
		if err := checkValue(field, value); err != nil {
			return p.Errorf(path, "%w", err)
		}
		for _, inner := range LayoutOf(value.Type()).Fields {
			if inner.Required && isAbsent(value.FieldByIndex(inner.Index)) {
				return p.Errorf(path.To(inner.Key), "%s is missing or empty", inner.Key)
			}
		}
		return nil
	})
}

func checkValue(field Field, v reflect.Value) error {
	switch {
	case v.Type() == rawType && !json.Valid(v.Bytes()):
		return fmt.Errorf("%s is not valid JSON", quote(string(v.Bytes())))
	case v.Kind() == reflect.Slice && LayoutOf(v.Type().Elem()).MapKey != nil:
		seen := map[any]bool{}
		for _, member := range members(v) {
			if seen[member.step] {
				return fmt.Errorf("the name %q is given twice", member.step)
			}
			seen[member.step] = true
		}
	}
	return field.Check(v)
}
