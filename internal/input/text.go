package input

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hookline/hookline/api"
)

// Text returns JSON in UTF-8, from whatever its byte order mark announces. UTF-8 keeps
// its bytes, and is refused rather than mended if they are invalid.
func Text(sent []byte) (text []byte, err error) {
	if text = sent; len(sent) > 0 && sent[0] >= utf8.RuneSelf { // no mark starts in ASCII, so most text needs no copy
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), sent)
	}
	if err != nil || !utf8.Valid(text) {
		return nil, badEncoding("is not valid UTF-8")
	}
	return text, nil
}

func badEncoding(cause string) error {
	return refuse(api.CodeInvalidEncoding, "", "the body %s: send plain JSON in the encoding UTF-8", cause)
}

// IsBlank reports whether there is nothing but white space.
func IsBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// CheckSyntax refuses text that is not exactly one JSON value.
func CheckSyntax(text []byte) error {
	if IsBlank(text) {
		return refuse(api.CodeInvalidJSON, "", "the body is empty: send a JSON object")
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), verbatim)
	_, err := decoder.ReadValue()
	offset, cause := decoder.InputOffset(), "more follows the first value"
	if err == nil && len(bytes.TrimLeft(text[offset:], " \t\r\n")) == 0 {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, cause = syntax.ByteOffset, syntax.Err.Error()
	}
	before := text[:min(offset, int64(len(text)))]
	if err := CheckDepth("body", before); err != nil {
		return err
	}
	switch {
	case bytes.IndexByte(text[:min(2, len(text))], 0) >= 0:
		return badEncoding("has zero bytes, as UTF-16 without a byte order mark has, or UTF-32")
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause = "it ends too early"
	}
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return refuse(api.CodeInvalidJSON, "", "the body is not JSON at line %d, column %d: %s; send one JSON object",
		bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1, cause)
}
