-- The nodes that are left mask secrets before they store a response.
INSERT INTO hookline.unredacted_responses (through) SELECT coalesce(max(position), 0) FROM hookline.events;
