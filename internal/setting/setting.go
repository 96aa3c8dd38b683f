// Package setting lets a setting be declared once, as a field of the struct that holds it. The field's flag,
// its key in a config file, its help, its check against a list of choices and its place in a command line all follow.
//
// A field is a setting if it has the tag help. Other tags are optional:
//
//	help:"a line for --help"
//	arg:"seconds"          what the help calls its value
//	flag:"name"            its name, if that is not the field's in kebab case
//	flag:",positive"       a number that must be above 0 when it is given, because 0 stands for its default
//	flag:"-"               a struct whose fields are left out
//
// A setting is a kind of string, an int, uint64, float64, bool, []string or [time.Duration], or has UnmarshalText.
// Structs within the struct are searched too. A pointer to a number or a bool stays nil until it is given.
package setting

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Setting is one field.
type Setting struct {
	// Help ends with the choices and the default, if there are any.
	Name, Help string

	arg      string
	positive bool
	field    reflect.Value
}

var (
	choices  = map[reflect.Type]func() []string{}
	defaults = map[reflect.Type]reflect.Value{}
)

// Choices says which values every setting of type T can take. The list may still grow. Call it from init.
func Choices[T ~string](list *[]T) {
	choices[reflect.TypeFor[T]()] = func() (names []string) {
		for _, name := range *list {
			names = append(names, string(name))
		}
		return names
	}
}

// Defaults gives the values that the help shows for the settings of a struct's type. Call it from init.
func Defaults(filled any) { defaults[reflect.TypeOf(filled)] = reflect.ValueOf(filled) }

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// Of returns the settings of a struct, in order. To set them, pass a pointer.
func Of(holder any) []Setting { return within(reflect.ValueOf(holder)) }

func within(v reflect.Value) (list []Setting) {
	if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
		return nil
	}
	for field, value := range v.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("flag"), ",")
		s := Setting{Name: name, Help: field.Tag.Get("help"), arg: field.Tag.Get("arg"), positive: option == "positive", field: value}
		if s.Help == "" {
			if name != "-" && (field.IsExported() || field.Anonymous) {
				list = append(list, within(value)...)
			}
			continue
		}
		s.Name = cmp.Or(name, strings.ToLower(wordStart.ReplaceAllString(field.Name, "$1-$2")))
		if allowed := choices[field.Type]; allowed != nil {
			s.Help += fmt.Sprint("; one of ", allowed())
		}
		if filled, found := defaults[v.Type()]; found && !filled.FieldByIndex(field.Index).IsZero() {
			s.Help += fmt.Sprintf(" (default %v)", reflect.Indirect(filled.FieldByIndex(field.Index)))
		}
		list = append(list, s)
	}
	return list
}

func (s Setting) valueType() reflect.Type {
	if s.field.Kind() == reflect.Pointer {
		return s.field.Type().Elem()
	}
	return s.field.Type()
}

// Switch reports whether the setting is on or off, so that its flag needs no value.
func (s Setting) Switch() bool { return s.valueType().Kind() == reflect.Bool }

// Type names the value in the help.
func (s Setting) Type() string { return cmp.Or(s.arg, s.valueType().Kind().String()) }

// Set gives the field a value or, if it is a list, one more.
func (s Setting) Set(text string) error {
	if s.field.Kind() == reflect.Pointer {
		s.field.Set(reflect.New(s.valueType()))
	}
	v := reflect.Indirect(s.field)
	switch target := v.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *time.Duration:
		var err error
		*target, err = time.ParseDuration(text)
		return err
	case *[]string:
		*target = append(*target, text)
	case *bool:
		var err error
		*target, err = strconv.ParseBool(text)
		return explain(err, "true or false")
	case *uint64:
		var err error
		*target, err = strconv.ParseUint(text, 0, 64)
		return explain(err, "a whole number from 0")
	case *int, *float64:
		return s.setNumber(v, text)
	default:
		v.SetString(text)
	}
	return nil
}

func (s Setting) setNumber(v reflect.Value, text string) error {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case s.positive && (err != nil || !(number > 0)):
		return errors.New("it must be a number above 0")
	case v.CanFloat():
		v.SetFloat(number)
	case float64(int(number)) != number:
		return errors.New("it must be a whole number")
	default:
		v.SetInt(int64(number))
	}
	return explain(err, "a number")
}

func explain(err error, wanted string) error {
	if err != nil {
		return errors.New("it must be " + wanted)
	}
	return nil
}

// Names returns the names of a struct's settings, as a list in words.
func Names(holder any) string {
	var names []string
	for _, s := range Of(holder) {
		names = append(names, s.Name)
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// Check returns an error if a setting is neither empty nor among its [Choices].
func Check(holder any) error {
	for _, s := range Of(holder) {
		if allowed := choices[s.field.Type()]; allowed != nil && !s.field.IsZero() && !slices.Contains(allowed(), s.field.String()) {
			return fmt.Errorf("%s %q is not one of %v", s.Name, s.field, allowed())
		}
	}
	return nil
}

// Words returns the flags that turn usual into given.
func Words[T any](given, usual T) (words []string) {
	before := Of(usual)
	for i, s := range Of(given) {
		if reflect.DeepEqual(s.field.Interface(), before[i].field.Interface()) {
			continue
		}
		switch text := fmt.Sprint(reflect.Indirect(s.field)); {
		case !s.Switch():
			words = append(words, "--"+s.Name, text)
		case text == "true":
			words = append(words, "--"+s.Name)
		default:
			words = append(words, "--"+s.Name+"="+text)
		}
	}
	return words
}
