package report

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"fabt/internal/result"
	"fabt/internal/work"
)

func schema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	s, err := compiler.Compile("../../docs/result.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func validate(s *jsonschema.Schema, text string) error {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return err
	}
	return s.Validate(value)
}

func TestDocumentsMeetTheSchema(t *testing.T) {
	s := schema(t)
	swept, begun := document("sweep"), document("sweep")
	swept.Suspects = []result.Suspect{{Kind: result.KindLink, Nodes: []string{"n1", "n2"}, Symptom: result.SymptomSlow, OneWay: true}}
	swept.Sweep = &result.Sweep{Nodes: []string{"n1", "n2"}, Matrices: []result.Matrix{
		{Measure: work.Bandwidth, States: []string{"-s", ".-"}, Values: [][]float32{{0, 1e6}, {1e9, 0}}},
	}}
	begun.Sweep = &result.Sweep{Matrices: []result.Matrix{{Measure: work.RoundTrip}}}
	everyChange := document("classic")
	everyChange.Comparison = &result.Comparison{}
	for _, change := range result.Changes {
		everyChange.Comparison.Steps = append(everyChange.Comparison.Steps, result.Difference{Change: change})
	}
	for i, doc := range []*result.Document{
		{State: result.RunPending}, compared(t, mixedRun(), mixedRun()), compared(t, perfRun(1, 8, 1), perfRun(2, 8, 1.4)),
		hostileRun(), providerRun(), libraryRun(), sharedRun(), swept, begun, everyChange,
	} {
		if err := validate(s, render(t, "json", doc, Options{})); err != nil {
			t.Errorf("document %d: %v", i, err)
		}
	}
	if validate(s, strings.Replace(render(t, "json", mixedRun(), Options{}), `"xfail"`, `"fine"`, 1)) == nil {
		t.Error("the schema takes an unknown result")
	}
}

// The schema allows extra fields, so validation alone would miss one that it lacks.
func TestSchemaNamesEveryField(t *testing.T) {
	var walk func(path string, typ reflect.Type, s *jsonschema.Schema)
	walk = func(path string, typ reflect.Type, s *jsonschema.Schema) {
		switch {
		case s.Ref != nil:
			walk(path, typ, s.Ref)
		case typ.Kind() == reflect.Pointer:
			walk(path, typ.Elem(), s)
		case typ.Kind() == reflect.Slice:
			walk(path, typ.Elem(), s.Items2020)
		case typ.Kind() == reflect.Struct && typ != reflect.TypeFor[time.Time]():
			fields := slices.DeleteFunc(reflect.VisibleFields(typ), func(f reflect.StructField) bool { return f.Anonymous })
			for _, field := range fields {
				name, omitted, _ := strings.Cut(field.Tag.Get("json"), ",")
				if slices.Contains(s.Required, name) != (omitted == "") {
					t.Errorf("docs/result.schema.json and the Go type disagree on whether %s.%s is required", path, name)
				}
				if property := s.Properties[name]; property != nil {
					walk(path+"."+name, field.Type, property)
				} else {
					t.Errorf("docs/result.schema.json lacks %s.%s", path, name)
				}
			}
			if len(s.Properties) > len(fields) {
				t.Errorf("docs/result.schema.json has a field too many in %s", path)
			}
		}
	}
	walk("", reflect.TypeFor[result.Document](), schema(t))
}

func TestJSONReadsBack(t *testing.T) {
	doc := compared(t, mixedRun(), mixedRun())
	doc.Steps[0].Detail = "\x1b[2J \u202e \u009b <é>"
	path := filepath.Join(t.TempDir(), "run.json")
	if err := os.WriteFile(path, []byte(render(t, "json", doc, Options{})), 0o600); err != nil {
		t.Fatal(err)
	}
	read, err := result.Read(path)
	if diff := cmp.Diff(published(doc), read, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
