-- Version 9 kept a replay's id in its event alone.
INSERT INTO hookline.replays (position, endpoint_id, id)
SELECT position, endpoint_id, id FROM hookline.events WHERE kind > 'attempt.finished' AND kind = 'replay.requested'
ON CONFLICT DO NOTHING;
