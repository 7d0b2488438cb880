-- Version 9's functions return whole rows of the statistics, so these columns had to wait.
SELECT FROM hookline.stats_offset FOR UPDATE;
ALTER TABLE hookline.stats
    ADD split bigint NOT NULL DEFAULT 0, -- the deliveries in `latency` that have parts; then the sums of those, and their histograms
    ADD hookline_us numeric NOT NULL DEFAULT 0, ADD queue_us numeric NOT NULL DEFAULT 0,
    ADD held_us numeric NOT NULL DEFAULT 0, ADD receiver_us numeric NOT NULL DEFAULT 0,
    ADD hookline numeric NOT NULL DEFAULT 0, ADD queue numeric NOT NULL DEFAULT 0,
    ADD held numeric NOT NULL DEFAULT 0, ADD receiver numeric NOT NULL DEFAULT 0,
    ADD type text COLLATE "C";
UPDATE hookline.stats_offset SET typed_after = through;
DROP FUNCTION hookline.read_stats;

-- It counted the attempts of _system among those of all tenants.
UPDATE hookline.stats s SET
    attempts = s.attempts - own.attempts, succeeded = s.succeeded - own.succeeded, failed_deliveries = s.failed_deliveries - own.failed_deliveries,
    latency = s.latency - own.latency, duration = s.duration - own.duration
FROM hookline.stats own
WHERE own.tenant = '_system' AND own.endpoint_id = '00000000-0000-0000-0000-000000000000' AND own.attempts > 0
  AND s.tenant = '' AND s.endpoint_id = own.endpoint_id AND s.minutes = own.minutes AND s.start = own.start;
DELETE FROM hookline.stats WHERE tenant = '' AND messages + attempts = 0;
