package portal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
)

const maxLogoBytes = 512 << 10

// Logo is an image that browsers fetch from elsewhere, or a file's content. The zero value is none.
type Logo struct {
	// Origin is that of URL.
	URL, Origin string

	Content   []byte
	MediaType string
}

func readLogo(source string) (Logo, error) {
	if source == "" {
		return Logo{}, nil
	}
	if !strings.Contains(source, "://") {
		return loadLogo(source)
	}
	if address, err := url.Parse(source); err == nil && address.User == nil {
		if origin, valid := asOrigin(address.Scheme + "://" + address.Host); valid {
			return Logo{URL: source, Origin: origin}, nil
		}
	}
	return Logo{}, errors.New("give the path of a file, or a URL such as https://example.com/logo.svg")
}

func loadLogo(path string) (Logo, error) {
	file, err := os.Open(path)
	if err != nil {
		return Logo{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxLogoBytes+1))
	switch mediaType := http.DetectContentType(content); {
	case err != nil:
		return Logo{}, err
	case len(content) > maxLogoBytes:
		return Logo{}, fmt.Errorf("%s has more than %d KiB: make it smaller", path, maxLogoBytes>>10)
	case strings.HasPrefix(mediaType, "image/"):
		return Logo{Content: content, MediaType: mediaType}, nil
	case bytes.Contains(content, []byte("<svg")): // which has no signature to detect
		return Logo{Content: content, MediaType: "image/svg+xml"}, nil
	default:
		return Logo{}, fmt.Errorf("%s is not an image: use SVG in UTF-8, PNG, JPEG or WebP", path)
	}
}
