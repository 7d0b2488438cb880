-- Version 9 updated these in place, on the hot path: see circuit_of and count_filter_errors.
SELECT FROM hookline.log_head FOR UPDATE;
ALTER TABLE hookline.endpoints DROP circuit;
ALTER TABLE hookline.filter_errors DROP CONSTRAINT filter_errors_pkey, ADD PRIMARY KEY (endpoint_id, count);
