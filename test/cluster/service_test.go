//go:build cluster

package cluster

import (
	"testing"

	"fabt/test/lab"
)

func TestAServiceAcrossHosts(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 3, SSH: true})
	const run = "fabtrun --launcher ssh --suite service --provider tcp"
	doc := s.passed(s.exits(s.start("head", run, "--hosts n[1-3] --only service/read"), 0).Stdout, 1, "n1", "n2", "n3")
	if sample := doc.Steps[0].Samples[0]; sample.Get.Service.Clients != 8 || len(sample.Flows) != 4 {
		t.Errorf("got %+v", sample)
	}
	doc = s.passed(s.exits(s.start("head", run, "--hosts n1,n2 --only service/return"), 0).Stdout, 1, "n1", "n2")
	if served := doc.Steps[0].Samples[0].Get.Service; served.Returned != 2 {
		t.Errorf("got %+v", served)
	}
	s.leftClean()
}
