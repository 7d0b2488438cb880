-- Version 9 had one offset for all tenants. What lies beyond it waits for the router.
SELECT FROM hookline.log_head FOR UPDATE;
INSERT INTO hookline.deferrals
SELECT tenant, min(position), false FROM hookline.events
WHERE position > (SELECT through FROM hookline.verdicts ORDER BY number DESC LIMIT 1) AND kind = 'message.published'
GROUP BY tenant;

DROP FUNCTION hookline.check_verdict, hookline.create_deliveries, hookline.read_page;
DROP VIEW hookline.folded_tasks;
