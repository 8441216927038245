package launch

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"fabt/internal/text/hostlist"
)

// remote returns the words that start the agent on a host where nothing is inherited.
func remote(host string, spec Spec, env []string, secretFile string) []string {
	words := slices.Concat(
		[]string{"/usr/bin/env"}, settings(env),
		[]string{"/bin/sh", "-c", `cd "$1" 2>/dev/null; shift; exec "$@"`, "sh", spec.Dir, spec.Program},
		spec.Args, []string{"--name", host})
	if len(spec.Secret) > 0 {
		words = append(words, "--secret-file", secretFile)
	}
	return words
}

func planSSH(l *Launcher, spec Spec, env []string) ([]command, error) {
	// ssh keeps the first value that it is given, so the site's arguments lead.
	options := slices.Concat(l.extra, []string{"-T", "-x", "-o", "BatchMode=yes", "-o", "ConnectTimeout=20"})
	var commands []command
	for _, host := range l.hosts {
		line := "exec " + shellLine(remote(host, spec, env, "-"))
		commands = append(commands, command{
			host: host, args: slices.Concat(options, []string{"--", host, line}), env: env, stdin: string(spec.Secret),
		})
	}
	return commands, nil
}

// shellLine quotes words for the remote login shell, which may be csh or fish: one
// expands ! inside single quotes, and the other a backslash.
func shellLine(words []string) string {
	escape := strings.NewReplacer(`'`, `'\''`, `!`, `'\!'`, `\`, `'\\'`)
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + escape.Replace(word) + "'"
	}
	return strings.Join(quoted, " ")
}

func findTmrsh() (string, bool) {
	path, err := exec.LookPath("pbs_tmrsh")
	if root := os.Getenv("PBS_EXEC"); err != nil && root != "" {
		path, err = exec.LookPath(filepath.Join(root, "bin", "pbs_tmrsh"))
	}
	return path, err == nil
}

// planTmrsh uses pbs_tmrsh, which runs its arguments without a shell, an environment
// or an input. Unlike pbsdsh, it returns the task's status.
func planTmrsh(l *Launcher, spec Spec, env []string) ([]command, error) {
	if len(spec.Secret) > 0 && (spec.SecretFile == "" || spec.SecretFile == "-") {
		return nil, errors.New("PBS passes no environment, so the secret must be in a file that every node can read: name one with --secret-file")
	}
	secretFile, err := filepath.Abs(spec.SecretFile)
	if err != nil {
		return nil, err
	}
	// It knows a host only as the node file spells it.
	spelled, err := allocation("pbs")
	if err != nil {
		return nil, errors.New("pbs_tmrsh works only inside a PBS job, on its first node")
	}
	var commands []command
	for _, host := range l.hosts {
		target := host
		if i := hostlist.Index(spelled, host); i >= 0 {
			target = spelled[i]
		}
		args := slices.Concat([]string{target}, l.extra, remote(host, spec, env, secretFile))
		commands = append(commands, command{host: host, args: args, env: env})
	}
	return commands, nil
}
