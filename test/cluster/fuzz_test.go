//go:build cluster

package cluster

import (
	"encoding/json"
	"slices"
	"testing"

	"fabt/internal/result"
	"fabt/test/lab"
)

func TestACampaignAcrossHosts(t *testing.T) {
	t.Parallel()
	s := up(t, lab.Options{Nodes: 2, SSH: true})
	// What it finds depends on the system's libfabric.
	anything := s.WriteFile("any.yaml", "format: 1\nfailures:\n  - {step: fuzz/*/*/*, cause: [crash, corrupt, hang, violation], reason: any}\n")
	out := s.exits(s.start("head", "fabtrun --launcher ssh --hosts n1,n2 --suite fuzz --provider tcp --duration 2 --seed 1 --expect", anything), 0).Stdout
	var doc result.Document
	if err := json.Unmarshal([]byte(out), &doc); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	campaign := doc.Steps[0]
	if campaign.Result != result.OK || campaign.Fuzz.Programs == 0 || !slices.Equal(campaign.Nodes, []string{"n1", "n2"}) {
		t.Errorf("got %+v", campaign)
	}
	s.leftClean()
}
