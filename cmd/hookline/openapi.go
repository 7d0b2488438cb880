package main

import (
	"fmt"

	"github.com/hookline/hookline/httpapi"
	"github.com/hookline/hookline/internal/setup"
)

type openAPICommand struct{}

func (openAPICommand) Run() error {
	text, err := httpapi.Document(setup.Version())
	if err == nil {
		_, err = fmt.Printf("%s\n", text)
	}
	return err
}
