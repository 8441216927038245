package result

import "slices"

// Masked returns a copy of the document that is fit to publish.
func (d *Document) Masked() *Document {
	s := secretsOf(d.Nodes)
	for i := range d.Steps {
		s.Add(d.Steps[i].Env)
		s.Add(d.Steps[i].Changed)
	}
	out := *d
	out.Reason, out.Warnings, out.Errors, out.Objections = s.Mask(d.Reason), s.maskAll(d.Warnings), s.maskAll(d.Errors), s.maskAll(d.Objections)
	out.Nodes, out.Steps = edited(d.Nodes, s.maskNode), edited(d.Steps, s.maskStep)
	out.Unusable = edited(d.Unusable, func(r *Refusal) { r.Reason = s.Mask(r.Reason) })
	out.Suspects = edited(d.Suspects, func(x *Suspect) { x.Evidence = s.maskAll(x.Evidence) })
	out.Sweep = editedCopy(d.Sweep, func(w *Sweep) { w.Notes = s.maskAll(w.Notes) })
	out.Comparison = editedCopy(d.Comparison, s.maskComparison)
	return &out
}

// Masked returns a copy of the status that is fit to publish.
func (st *Status) Masked() *Status {
	s, out := secretsOf(st.Nodes), *st
	out.Reason, out.Nodes = s.Mask(st.Reason), edited(st.Nodes, s.maskNode)
	out.Steps = edited(st.Steps, func(step *StepStatus) { step.Detail = s.Mask(step.Detail) })
	return &out
}

func secretsOf(nodes []Node) *Secrets {
	s := &Secrets{}
	for i := range nodes {
		s.Add(nodes[i].Env)
	}
	return s
}

func edited[T any](list []T, edit func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		edit(&list[i])
	}
	return list
}

func editedCopy[T any](original *T, edit func(*T)) *T {
	if original == nil {
		return nil
	}
	out := *original
	edit(&out)
	return &out
}

func (s *Secrets) maskAll(texts []string) []string {
	return edited(texts, func(text *string) { *text = s.Mask(*text) })
}

func (s *Secrets) maskNode(n *Node) { n.Reason, n.Env = s.Mask(n.Reason), MaskEnv(n.Env) }

func (s *Secrets) maskStep(step *Step) {
	step.Env, step.Changed = MaskEnv(step.Env), MaskEnv(step.Changed)
	step.Detail, step.Unchecked, step.Failure = s.Mask(step.Detail), s.maskAll(step.Unchecked), editedCopy(step.Failure, s.maskFailure)
	step.Failures, step.Unrepeated = edited(step.Failures, s.maskFinding), edited(step.Unrepeated, s.maskFinding)
	step.Earlier = edited(step.Earlier, func(a *EarlierAttempt) { a.Detail, a.Failure = s.Mask(a.Detail), editedCopy(a.Failure, s.maskFailure) })
	step.Samples = edited(step.Samples, func(x *Sample) {
		for _, stats := range []*Stats{&x.Get, &x.Put} {
			stats.Notes, stats.Unchecked = s.maskAll(stats.Notes), s.maskAll(stats.Unchecked)
		}
	})
}

func (s *Secrets) maskFinding(f *Finding) {
	f.Detail = s.Mask(f.Detail)
	s.maskFailure(&f.Failure)
}

func (s *Secrets) maskFailure(f *Failure) {
	f.LogTail, f.Repeat = s.maskTail(f.LogTail), s.maskCommand(f.Repeat)
}

// maskComparison is for one that an earlier release saved, with the baseline's values.
func (s *Secrets) maskComparison(c *Comparison) {
	c.Steps = edited(c.Steps, func(d *Difference) { d.Detail = s.Mask(d.Detail) })
	c.Environment = edited(c.Environment, func(setting *Setting) {
		for _, value := range []*string{&setting.Base, &setting.New} {
			if IsSecret(setting.Name, *value) {
				*value = Mask
			}
		}
	})
}
