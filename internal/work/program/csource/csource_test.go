package csource

import (
	"regexp"
	"strings"
	"testing"

	"fabt/internal/work/program"
)

func TestOnlyWhatAProgramNeedsIsPrinted(t *testing.T) {
	const open = "open ep1 side=put caps=FI_MSG\nbind ep1\nenable ep1\n"
	for _, c := range []struct{ program, provider, has, lacks string }{
		{open, "tcp", "enabled(endpoint(PUT|SIDES = 1", "struct buffer|struct op|fi_cq_read|fi_rma.h|default_flags"},
		{open + "alloc buf1 ep=ep1 size=8 access=FI_RECV\n", "tcp", "struct buffer", "fi_mr_reg"},
		{open + "alloc buf1 ep=ep1 size=8 access=FI_RECV\n", "verbs;ofi_rxm", "fi_mr_reg|fi_mr_bind", "struct op"},
		{open + "alloc buf1 ep=ep1 size=8 access=FI_REMOTE_WRITE\n", "tcp", "fi_mr_reg", "fi_mr_bind"},
		{open + "await until=\"count(ep1) > 1\" want=two\nsettle\nexpect that=\"strays(ep1) <= 0\" want=none\n", "tcp", "!(strays(ep1) <= 0)", "struct buffer"},
		{open + "expect that=\"-(-value) == 1\" want=one\n", "tcp", "-(-all->value)", "--all"},
		{open + "census ep1 times=3\n", "tcp", "census(ep1, 3)|dirent.h|rises[2]", "queue_size"},
		{"open ep1 side=put caps=FI_MSG queuesize=4\n", "tcp", ".queue_size = 4|size = w.queue_size", "dirent.h|rises"},
		{"routine name=getinfo variant=limits\n", "tcp", "info_limits|run_routine(routine_getinfo", "info_modes|fork|struct node"},
		{open + "routine name=getinfo variant=limits\n", "tcp", "info_limits|info_modes|fork", "routine_av"},
	} {
		statements, err := program.Load(c.program)
		if err != nil {
			t.Fatal(err)
		}
		code := notCode.ReplaceAllString(strings.ReplaceAll(Print(statements, Report{Provider: c.provider}), "\n *", ""), "")
		for text := range strings.SplitSeq(c.has, "|") {
			if !strings.Contains(code, text) {
				t.Errorf("%q on %s lacks %s", c.program, c.provider, text)
			}
		}
		for text := range strings.SplitSeq(c.lacks, "|") {
			if strings.Contains(code, text) {
				t.Errorf("%q on %s has %s", c.program, c.provider, text)
			}
		}
	}
}

func TestAVariantLosesOnlyWholeStatementsOfOthers(t *testing.T) {
	const kept = ""
	for _, c := range []struct{ body, want string }{
		{"\tif (IS(\"a\") || IS(\"b\"))\n\t\tf();\n\tg();", "\tg();"},
		{"\tif (IS(\"a\")) {\n\t\tf();\n\t\th();\n\t}\n\tg();", "\tg();"},
		{"\tif (IS(\"a\") || IS(\"mine\"))\n\t\tf();", kept},
		{"\tif (IS(\"a\"))\n\t\tf();\n\telse\n\t\tg();", kept},
		{"\tif (IS(\"a\")) {\n\t\tf();\n\t} else {\n\t\tg();\n\t}", kept},
		{"\tfor (;;)\n\t\tif (IS(\"a\"))\n\t\t\tf();\n\tg();", kept},
		{"\tint n = 0;\n\tif (IS(\"a\"))\n\t\tf(n);", kept},
	} {
		if c.want == kept {
			c.want = c.body
		}
		got := specialise("void r(void)\n{\n"+c.body+"\n}", "mine")
		if got != "void r(void)\n{\n"+c.want+"\n}" {
			t.Errorf("%s\nbecame\n%s", c.body, got)
		}
	}
}

func load(t *testing.T, source string) []program.Statement {
	t.Helper()
	statements, err := program.Load(source)
	if err != nil {
		t.Fatal(err)
	}
	return statements
}

func TestTextStaysText(t *testing.T) {
	const hostile = "*/ leaked(); /*\nleaked(); \"leaked(); ??/\n/* CALL */ \\"
	comments := regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|//.*|(?s:/\*.*?\*/)`)
	report := Report{
		Step: hostile, Detail: hostile, Reference: hostile, Provider: hostile, Device: hostile, Libfabric: hostile, Kernel: hostile,
		Env: map[string]string{hostile: hostile},
	}
	story := program.Text([]program.Statement{
		program.Note{Text: hostile}, program.Note{Text: "SETTINGS"}, program.Note{Text: "ENVIRONMENT"}, program.Expect{That: "1", Want: hostile},
	})
	for _, source := range []string{story, "routine name=getinfo variant=limits"} {
		for range 8 { // gaps come in a map's order
			code := Print(load(t, source), report)
			if strings.Contains(comments.ReplaceAllString(code, ""), "leaked") || strings.Count(code, "#define PROVIDER") != 1 ||
				strings.Count(code, "\tsetenv("+quote(hostile)+", "+quote(hostile)+", 1);\n") != 1 {
				t.Fatalf("text became code:\n%s", code)
			}
		}
	}
}
