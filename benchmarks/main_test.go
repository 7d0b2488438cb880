package main

import (
	"testing"

	"github.com/hookline/hookline/internal/testkit/pgbin"
)

func TestMain(m *testing.M) {
	pgbin.PutOnPath()
	m.Run()
}
