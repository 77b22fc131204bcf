package state

import "reflect"

// WireName returns the name that peers know a struct's field by. It is not ok if the field does not travel.
func WireName(field reflect.StructField) (name string, ok bool) {
	text := field.Tag.Get("tactus")
	if sent, _ := travels(field, text); !sent {
		return "", false
	}
	// Describe reports a bad tag.
	options, _ := parseTag(text)
	return options.nameOr(field.Name), true
}
