package program

import (
	"reflect"
	"strings"
	"testing"
)

const start = "open ep1 side=put caps=FI_MSG\nenable ep1\ninsert ep1 peer=ep1\nalloc buf1 ep=ep1 size=16 access=FI_SEND|FI_RECV content=0+8:1@2,8+4:any\n"

const sample = start + `post op1 ep=ep1 call=fi_tsendmsg peer=ep1 buffer=buf1 local=1+2,4+4 flags=FI_COMPLETION tag=0xffffffffffffffff times=2 step=1
await until="count(op1) > 0 && op1[0].flags & FI_SEND != 0" want="a \"good\" one" offering=op1
verify buf1 content=-64+4:0,0+2:3*4 eventually
reset
`

func TestTextComesBackAsItWas(t *testing.T) {
	statements, err := Parse("# a comment\r\n\r\n" + strings.ReplaceAll(sample, "\n", "\r\n"))
	if err != nil || Text(statements) != sample {
		t.Fatalf("%v\n%s", err, Text(statements))
	}
	logged, err := Load("$ fabtput\n" + Mark + strings.ReplaceAll(strings.TrimSpace(sample), "\n", "\n  ep1 reads\n"+Mark) + "\nSIGSEGV")
	if err != nil || !reflect.DeepEqual(logged, statements) {
		t.Errorf("from a log: %v\n%s", err, Text(logged))
	}
}

func TestABadProgramIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		"setle":                            `did you mean "settle"`,
		"bind ep2":                         `there is no "ep2"`,
		"open ep1 side=put":                "ep1 exists already",
		"open ep2 side=left":               `"left" is not one of`,
		"alloc buf2 ep=ep1 size=999999999": "a buffer has at most",
		"store buf1 content=9+8:1":         "9+8 lies outside buf1",
		"post op1 ep=ep1 call=fi_send peer=ep1 buffer=buf1 local=0+8 times=10 step=1": "lies outside buf1",
		"post op1 ep=ep1 call=fi_write peer=ep1 buffer=buf1 local=0+8":                "has remote segments",
		"post op1 ep=ep1 call=system":                                                 `there is no "system"`,
		`expect that="exit(1)"`:                                                       `cannot read "exit(1)"`,
		`expect that="count(op9) == 1"`:                                               `there is no "op9"`,
		`expect that="ep1[0].size == 1"`:                                              "cannot read",
		"attend ep1 mode=sleep":                                                       "not opened with wait=fd",
		"reset\nbind ep1":                                                             `line 6: ep of bind: there is no "ep1"`,
	} {
		if _, err := Parse(start + line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestALogWithoutItsMiddleIsRefused(t *testing.T) {
	_, err := Load(Mark + "open ep1 side=put\n" + CutMark + "\n" + Mark + "reset\n")
	if err == nil || !strings.Contains(err.Error(), "lost its middle") {
		t.Errorf("got %v", err)
	}
}

func TestConditionsComputeAsGoDoes(t *testing.T) {
	for c, want := range map[Condition]uint64{
		"value & 6 == 4": 1, "value + 1 - 2": 4, "-value == -5 && !(value < 5)": 1, "0 || value >= 6": 0, "FI_MSG | FI_RMA": 6,
	} {
		n, err := c.Parse()
		if got := n.Value(func(Term) uint64 { return 5 }); err != nil || got != want {
			t.Errorf("%s: got %d, %v", c, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, source string) {
		statements, err := Parse(source)
		if err != nil {
			return
		}
		again, err := Parse(Text(statements))
		if err != nil || Text(again) != Text(statements) {
			t.Errorf("%v\n%s", err, Text(statements))
		}
	})
}
