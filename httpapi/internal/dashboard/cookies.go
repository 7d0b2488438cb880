package dashboard

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// cookies keeps values in the browser, where they can be neither read nor changed.
type cookies struct {
	ciphers []cipher.AEAD
	// alwaysSecure says that the public URL is HTTPS.
	alwaysSecure bool
}

// sealed holds its own expiry, because a cookie's is only a request to the browser.
type sealed[T any] struct {
	Value   T         `json:"value"`
	Expires time.Time `json:"expires"`
}

func newCookies(keys [][32]byte, alwaysSecure bool) (*cookies, error) {
	if len(keys) == 0 {
		return nil, errors.New("the dashboard needs a key for its cookies")
	}
	c := &cookies{alwaysSecure: alwaysSecure}
	for _, key := range keys {
		block, err := aes.NewCipher(key[:])
		if err != nil {
			return nil, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		c.ciphers = append(c.ciphers, aead)
	}
	return c, nil
}

var forwardedHTTPS = regexp.MustCompile(`(?i)(^|[;,])\s*proto="?https\b`)

// secure reports whether the browser came over HTTPS. The headers need no trust: a false one only makes its sender's cookie stricter.
func (c *cookies) secure(r *http.Request) bool {
	outermost, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Proto"), ",")
	return c.alwaysSecure || r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https://") ||
		strings.EqualFold(strings.TrimSpace(outermost), "https") || forwardedHTTPS.MatchString(r.Header.Get("Forwarded"))
}

// cookie is Lax because a Strict one would not be sent along the redirect that follows a portal link on another site.
// A frame's is partitioned: browsers that block third-party cookies keep it, and send it only within the site that embeds the frame.
func (c *cookies) cookie(r *http.Request, name, value string, maxAge int) *http.Cookie {
	s := seatOf(r)
	cookie := &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: s.root(), MaxAge: maxAge, HttpOnly: true, Secure: c.secure(r), SameSite: http.SameSiteLaxMode,
	}
	if s.framed() {
		cookie.SameSite, cookie.Secure, cookie.Partitioned = http.SameSiteNoneMode, true, true
	}
	return cookie
}

func (c *cookies) clear(w http.ResponseWriter, r *http.Request, name string) {
	http.SetCookie(w, c.cookie(r, name, "", -1))
}

func setCookie[T any](c *cookies, w http.ResponseWriter, r *http.Request, name string, value T, lifetime time.Duration) error {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false) // or a URL with many "&" would outgrow a cookie
	if err := encoder.Encode(sealed[T]{Value: value, Expires: time.Now().Add(lifetime)}); err != nil {
		return err
	}
	box := c.ciphers[0].Seal(nil, nil, plain.Bytes(), []byte(name)) //nolint:gosec // This AEAD draws its own nonce.
	http.SetCookie(w, c.cookie(r, name, base64.RawURLEncoding.EncodeToString(box), int(lifetime.Seconds())))
	return nil
}

// readCookie treats one that has expired, was changed or has another key as absent.
func readCookie[T any](c *cookies, r *http.Request, name string) (value T, found bool) {
	cookie, err := r.Cookie(seatOf(r).cookieName(name))
	if err != nil {
		return value, false
	}
	box, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return value, false
	}
	for _, aead := range c.ciphers {
		var content sealed[T]
		plain, err := aead.Open(nil, nil, box, []byte(name))
		if err == nil && json.Unmarshal(plain, &content) == nil && time.Now().Before(content.Expires) {
			return content.Value, true
		}
	}
	return value, false
}
