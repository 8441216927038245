package result

import "testing"

func TestWhatLooksLikeASecret(t *testing.T) {
	for name, want := range map[string]bool{
		"FI_OPX_UUID": true, "FI_PSM3_UUID": true, "FI_CXI_AUTH_KEY": true, "FI_X_APIKEY": true, "FI_X_PASSWORD": true, "UCX_TOKEN": true,
		"FI_X_KEY0": true, "FI_X_KEYID": true, "FI_X_KEYBOARD": false,
		"FI_X_SECRET": true, "FI_CXI_PROV_KEY_CACHE": false, "FI_MR_KEY_SIZE": false, "FI_OPX_PKEY": false, "FI_X_BYPASS": false, "FI_PROVIDER": false,
	} {
		if IsSecret(name, "32768") != want || IsSecret(name, "0") {
			t.Errorf("%s: want %v, and never for a switch", name, want)
		}
	}
	for value, want := range map[string]bool{
		"00112233445566778899aabbccddeeff": true, "123E4567-e89b-12d3-a456-426614174000": true, "0xffffffffffffffff": false, "18446744073709551615": false,
	} {
		if IsSecret("FI_X_JOB", value) != want {
			t.Errorf("%s: want %v", value, want)
		}
	}
}

func TestSecretsInText(t *testing.T) {
	var s Secrets
	s.Add(map[string]string{"FI_A_KEY": "it's Secret | 0a1b2c3d4e5f", "FI_B_KEY": "42"})
	for text, want := range map[string]string{
		`uuid 0A1B2C3D4E5F, 'it'"'"'s Secret'`:        "uuid (masked), '(masked)'",
		"FI_B_KEY is 42 on n42\noffset 42":            "FI_B_KEY is (masked) on n42\noffset 42",
		"FI_C_TOKEN=unseen FI_CXI_PROV_KEY_CACHE=0 x": "FI_C_TOKEN=(masked) FI_CXI_PROV_KEY_CACHE=0 x",
		"2c3d4e5f was cut":                            "(masked) was cut",
	} {
		if got := s.maskTail(text); got != want || s.maskTail(got) != got {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	const want = `env FI_A_KEY="${FI_A_KEY:?}" FI_B_KEY="${FI_B_KEY:?}" fabtrun --seed 42`
	if got := s.maskCommand(`env 'FI_A_KEY=it'"'"'s Secret' FI_B_KEY=42 fabtrun --seed 42`); got != want || s.maskCommand(got) != got {
		t.Errorf("got %s", got)
	}
}
