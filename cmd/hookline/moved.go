package main

import (
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/internal/setup"
)

// These serve the client commands and rebuild until they call setup themselves.
const adminKeyFile, largestPayload = setup.AdminKeyFile, hookline.LargestPayload

var readSecret, webURL = setup.ReadSecret, setup.WebURL

type database struct {
	config *pgx.ConnConfig
	close  func() error
}

func (s *databaseSettings) open(ctx context.Context, log *slog.Logger, _ bool) (*database, error) {
	db, err := s.openDatabase(ctx, log)
	if err != nil {
		return nil, err
	}
	return &database{db.Config, db.Close}, nil
}
