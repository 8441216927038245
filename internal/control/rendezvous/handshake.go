package rendezvous

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"time"
)

// Inside TLS 1.3, a connection opens with:
//
//	link: "fabt", version, peer name, proof
//	hub:  "fabt", version, proof (zeros if it refuses)
//
// A proof is an HMAC, keyed by the secret, of the sender's role, the peer name and
// keying material exported from this TLS session (RFC 8446, section 7.5). It is
// worthless on any other session, so nobody can sit in the middle, and the hub's
// certificate need prove nothing.
const (
	magic            = "fabt"
	streamVersion    = 1
	handshakeTimeout = 10 * time.Second
)

// refusal is an error that trying again will not mend.
type refusal struct{ error }

var errWrongSecret = refusal{errors.New("the server has a different secret: give both sides the same --secret-file or FABTSUITE_SECRET")}

func hubConfig() (*tls.Config, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	blank := &x509.Certificate{}
	cert, err := x509.CreateCertificate(rand.Reader, blank, blank, public, private)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}},
		SessionTicketsDisabled: true,
	}, nil
}

func linkConfig() *tls.Config {
	return &tls.Config{MinVersion: tls.VersionTLS13, InsecureSkipVerify: true} // the proof stands in for it
}

// proofs returns what each end must show on this connection.
func proofs(conn *tls.Conn, secret []byte, peer string) (link, hub []byte, err error) {
	state := conn.ConnectionState()
	material, err := state.ExportKeyingMaterial("EXPORTER-fabt-rendezvous", []byte(peer), sha256.Size)
	prove := func(role string) []byte {
		mac := hmac.New(sha256.New, secret)
		mac.Write([]byte(role))
		mac.Write(material)
		return mac.Sum(nil)
	}
	return prove("link"), prove("hub"), err
}

func writeGreeting(conn *tls.Conn, body []byte) error {
	_, err := conn.Write(append(append([]byte(magic), streamVersion), body...))
	return err
}

// readGreeting returns the size bytes that follow the magic and the version.
func readGreeting(conn *tls.Conn, size int) ([]byte, error) {
	head := make([]byte, len(magic)+1)
	if _, err := io.ReadFull(conn, head); err != nil {
		return nil, err
	}
	if string(head[:len(magic)]) != magic {
		return nil, errors.New("the other end is not fabtrun")
	}
	if v := head[len(magic)]; v != streamVersion {
		return nil, refusal{fmt.Errorf("the other end speaks protocol version %d and this one %d: install the same fabt on every node", v, streamVersion)}
	}
	body := make([]byte, size)
	_, err := io.ReadFull(conn, body)
	return body, err
}

// greetHub is the link's half of the handshake.
func greetHub(conn *tls.Conn, secret []byte, peer string) error {
	if err := errors.Join(conn.SetDeadline(time.Now().Add(handshakeTimeout)), conn.Handshake()); err != nil {
		return err
	}
	ours, theirs, err := proofs(conn, secret, peer)
	if err != nil {
		return err
	}
	if err := writeGreeting(conn, append([]byte(peer), ours...)); err != nil {
		return err
	}
	shown, err := readGreeting(conn, sha256.Size)
	if err == nil && !hmac.Equal(shown, theirs) {
		return errWrongSecret
	}
	return err
}

// greetLink is the hub's half. The link proves itself first, so a stranger learns nothing.
func greetLink(conn *tls.Conn, secret []byte) (peer string, err error) {
	if err := conn.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return "", err
	}
	defer func() {
		if errors.As(err, &refusal{}) {
			_ = writeGreeting(conn, make([]byte, sha256.Size)) // lets the link say why
		}
	}()
	body, err := readGreeting(conn, peerLength+sha256.Size)
	if err != nil {
		return "", err
	}
	peer = string(body[:peerLength])
	theirs, ours, err := proofs(conn, secret, peer)
	if err != nil {
		return "", err
	}
	if !hmac.Equal(body[peerLength:], theirs) {
		return "", errWrongSecret
	}
	return peer, writeGreeting(conn, ours)
}
