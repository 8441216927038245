package work

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fabt/internal/text"
)

// Value is a variable as people type it.
type Value struct {
	// Set reads the value, or one more item of a list.
	Set func(typed string) error
	// Get spells the value or its items, and gives nothing for a default.
	Get func() []string
	// A switch is a flag that takes no argument.
	IsList, IsSwitch bool
}

func when(condition bool, typed string) []string {
	if condition {
		return []string{typed}
	}
	return nil
}

// Pick finds a word among the choices, in whatever case it was typed.
func Pick(typed string, choices ...string) (string, error) {
	if word := strings.ToLower(typed); slices.Contains(choices, word) {
		return word, nil
	}
	return "", fmt.Errorf("%q is not one of %s%s", typed, strings.Join(choices, ", "), text.Suggest(typed, choices))
}

// Choice is one of some words. If usual is given, it spells the zero value.
func Choice[T ~string](at *T, usual string, others ...T) Value {
	return Value{Get: func() []string { return when(*at != "", string(*at)) }, Set: func(typed string) error {
		choices := when(usual != "", usual)
		for _, other := range others {
			choices = append(choices, string(other))
		}
		picked, err := Pick(typed, choices...)
		*at = ""
		if picked != usual {
			*at = T(picked)
		}
		return err
	}}
}

// Text is any word.
func Text[T ~string](at *T) Value {
	return Value{Get: func() []string { return when(*at != "", string(*at)) }, Set: func(typed string) error {
		*at = T(typed)
		return nil
	}}
}

// List is any number of words, each of which check, if given, must accept.
func List(at *[]string, check func(string) error) Value {
	return Value{IsList: true, Get: func() []string { return *at }, Set: func(typed string) error {
		*at = append(*at, typed)
		if check == nil {
			return nil
		}
		return check(typed)
	}}
}

// Number is a whole number within bounds.
func Number(at *int, least, most int) Value {
	return Value{Get: func() []string { return when(*at != 0, strconv.Itoa(*at)) }, Set: func(typed string) (err error) {
		*at, err = strconv.Atoi(strings.TrimSpace(typed))
		if err != nil || *at < least || *at > most {
			*at = 0
			return fmt.Errorf("%q is not a whole number from %d to %d", typed, least, most)
		}
		return nil
	}}
}

// Size is a count of bytes, from one up to a limit.
func Size(at *int64, most int64) Value {
	return Value{Get: func() []string { return when(*at != 0, text.FormatSize(*at)) }, Set: func(typed string) (err error) {
		*at, err = text.ParseSize(typed)
		if err == nil && *at > most {
			return fmt.Errorf("%q is above the limit of %s", typed, text.FormatSize(most))
		}
		return cmp.Or(err, positive(*at))
	}}
}

// Span is a duration above zero.
func Span(at *time.Duration) Value {
	return Value{Get: func() []string { return when(*at != 0, at.String()) }, Set: func(typed string) (err error) {
		*at, err = text.ParseDuration(typed)
		return cmp.Or(err, positive(int64(*at)))
	}}
}

func positive(n int64) error {
	if n < 1 {
		return errors.New("it must be more than 0")
	}
	return nil
}

// Switch is a yes or no.
func Switch(at *bool) Value {
	return Value{IsSwitch: true, Get: func() []string { return when(*at, "true") }, Set: func(typed string) (err error) {
		*at, err = text.ParseBool(typed)
		return err
	}}
}
