package model

import (
	"cmp"
	"errors"
	"path"
	"reflect"
	"strconv"
	"strings"

	"example.com/kinema/learn/matrix"
)

// visitArrays calls visit with a pointer to every matrix and []float32 within v, named by the path
// of JSON keys to it. So a new kind of model needs no code to be saved. On the way it replaces
// what v points to by shallow copies, so that visit may change the fields without changing the original.
func visitArrays(v reflect.Value, name string, visit func(name string, field any)) {
	switch field := v.Addr().Interface().(type) {
	case *matrix.Dense, *[]float32:
		visit(name, field)
		return
	case *[]string: // a table may have a million names
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			own := reflect.New(v.Type().Elem())
			own.Elem().Set(v.Elem())
			v.Set(own)
			visitArrays(own.Elem(), name, visit)
		}
	case reflect.Interface:
		if !v.IsNil() {
			own := reflect.New(v.Elem().Type()).Elem()
			own.Set(v.Elem())
			visitArrays(own, name, visit)
			v.Set(own)
		}
	case reflect.Slice:
		if v.Len() > 0 {
			v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		}
		for i := range v.Len() {
			visitArrays(v.Index(i), path.Join(name, strconv.Itoa(i)), visit)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() {
				visitArrays(value, path.Join(name, cmp.Or(key, field.Name)), visit)
			}
		}
	}
}

// detach empties a field that [visitArrays] found, and returns what it held.
func detach(field any) (shape []int, data []float32) {
	switch f := field.(type) {
	case *matrix.Dense:
		shape, data, *f = []int{f.Rows, f.Cols}, f.Data, matrix.Dense{}
	case *[]float32:
		shape, data, *f = []int{len(*f)}, *f, nil
	}
	return shape, data
}

// attach undoes [detach].
func attach(field any, shape []int, data []float32) error {
	if m, ok := field.(*matrix.Dense); ok && len(shape) == 2 {
		*m = matrix.Dense{Rows: shape[0], Cols: shape[1], Data: data}
	} else if vector, ok := field.(*[]float32); ok && len(shape) == 1 {
		*vector = data
	} else {
		return errors.New("it has the wrong number of dimensions")
	}
	return nil
}
