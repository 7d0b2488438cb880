package main

import (
	"errors"
	"io"
	"os"
)

// spool copies its input to a file, as far as it is read. The copy can be
// read again even if the input is a pipe, and cannot change meanwhile.
type spool struct {
	input io.Reader
	file  *os.File
	size  int64
	// end is how the input ended, once it has.
	end error
}

func newSpool(input io.Reader) (*spool, error) {
	file, err := os.CreateTemp("", "hookline-publish-*")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil { // so that even a kill leaves nothing
		return nil, errors.Join(err, file.Close())
	}
	return &spool{input: input, file: file}, nil
}

func (s *spool) ReadAt(buffer []byte, offset int64) (int, error) {
	if missing := offset + int64(len(buffer)) - s.size; missing > 0 && s.end == nil {
		var copied int64
		copied, s.end = io.CopyN(s.file, s.input, missing)
		s.size += copied
	}
	n, err := s.file.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		err = s.end
	}
	return n, err
}

func (s *spool) Close() error { return s.file.Close() }
