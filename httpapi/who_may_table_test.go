package httpapi

import "github.com/hookline/hookline/api"

// callers is a set of the kinds of key and token.
type callers uint

const (
	rootKey callers = 1 << iota
	namedAdminKey
	readKey
	readKeyWithoutPayloads
	portalKey
	scraperKey
	publishToken
	readToken
	manageToken
	// The foreign tokens are those of another tenant than the path's.
	foreignPublishToken
	foreignReadToken
	foreignManageToken
	globalPublishToken
	// noKey stands for all that is no key: none, a wrong one, one that was revoked.
	noKey

	admins     = rootKey | namedAdminKey
	staff      = admins | readKey | readKeyWithoutPayloads
	readers    = staff | readToken | manageToken
	managers   = admins | manageToken
	publishers = admins | publishToken | globalPublishToken
	foreigners = foreignPublishToken | foreignReadToken | foreignManageToken
	tokens     = publishToken | readToken | manageToken | foreigners | globalPublishToken
	public     = staff | portalKey | scraperKey | tokens | noKey
)

// contract is what holds for an operation, said without a look at its route's own declaration.
type contract struct {
	may callers
	// body is a valid one. A "#" in it becomes a number that has not been used.
	body, query string
	// audited is the entry that it makes.
	audited api.AuditAction
	// unaudited says why there is none, for an operation that is no GET.
	unaudited string
}

const (
	onlyPublishes = "messages are the log's own business"
	endpointBody  = `{"url":"` + nowhere + `","status":"paused"}`
	sourceBody    = `{"type":"in","verify":{"scheme":"token","secret":"` + secretCanary + `"}}`
	// messageKey is the idempotency key of the scene's message.
	messageKey = "the-first"
	replayBody = `{"select":"all"}`
)

// whoMay has a row for each operation.
var whoMay = map[string]contract{
	"getHealth":      {may: public},
	"getReadiness":   {may: public},
	"getOpenAPI":     {may: public},
	"receiveWebhook": {may: public, body: `{}`, query: "?proof=" + secretCanary, unaudited: onlyPublishes},
	"checkSourceURL": {may: public},
	"getMetrics":     {may: staff | scraperKey},
	"getIdentity":    {may: staff | portalKey | tokens},

	"publishMessage": {may: publishers, body: plainMessage, unaudited: onlyPublishes},
	"publishBatch":   {may: publishers, body: batchOf(plainMessage), unaudited: onlyPublishes},
	"listMessages":   {may: readers, query: "?order=asc"},
	"getMessage":     {may: readers},
	"locateMessage":  {may: staff},
	"search":         {may: readers, query: "?q=" + messageKey},
	"searchAll":      {may: staff, query: "?q=" + messageKey},
	"erasePayload":   {may: admins, audited: "message.erased"},
	"eraseMessages":  {may: admins, body: `{"ordering_key":"key-#"}`, audited: "erasure.requested"},

	"createEndpoint":      {may: managers, body: endpointBody, audited: "endpoint.created"},
	"checkEndpoint":       {may: managers, body: endpointBody, unaudited: "it stores nothing"},
	"listEndpoints":       {may: readers, query: "?order=asc"},
	"listAllEndpoints":    {may: staff, query: "?order=asc"},
	"getEndpointDefaults": {may: readers},
	"getEndpoint":         {may: readers},
	"updateEndpoint":      {may: managers, body: `{"headers":{"X-Key":"` + secretCanary + `"}}`, audited: "endpoint.updated"},
	"deleteEndpoint":      {may: managers, audited: "endpoint.deleted"},
	"rotateSecret":        {may: managers, body: `{"secret":"` + secretCanary + `-#"}`, audited: "endpoint.updated"},
	"revealSecret":        {may: managers, audited: "endpoint.secret_revealed"},
	"testEndpoint":        {may: managers, unaudited: "it stores nothing"},
	"previewRequest":      {may: readers &^ readKeyWithoutPayloads, unaudited: "it stores nothing"},
	"listHistory":         {may: readers, query: "?order=asc"},
	"exportAttempts":      {may: readers &^ readKeyWithoutPayloads, audited: "endpoint.exported"},

	"listDeliveries":       {may: readers, query: "?order=asc"},
	"listTenantDeliveries": {may: readers, query: "?order=asc"},
	"listAllDeliveries":    {may: staff, query: "?order=asc"},
	"getSentRequest":       {may: readers &^ readKeyWithoutPayloads},
	"cancelDeliveries":     {may: managers, body: `{"event_types":["*"]}`, audited: "backlog.cancelled"},
	"sendNow":              {may: managers, audited: "backlog.hastened"},
	"getTask":              {may: readers},

	"startReplay":            {may: managers, body: replayBody, audited: "replay.requested"},
	"listReplays":            {may: readers},
	"getReplay":              {may: readers},
	"cancelReplay":           {may: managers, audited: "replay.cancelled"},
	"listReplayDeliveries":   {may: readers},
	"startReplayJob":         {may: managers, body: `{"select":"missed"}`, audited: "replay_job.started"},
	"listReplayJobs":         {may: readers},
	"getReplayJob":           {may: readers},
	"cancelReplayJob":        {may: managers, audited: "replay_job.cancelled"},
	"listReplaysOfJob":       {may: readers},
	"startGlobalReplayJob":   {may: admins, body: `{"select":"missed"}`, audited: "replay_job.started"},
	"listGlobalReplayJobs":   {may: staff},
	"getGlobalReplayJob":     {may: staff},
	"cancelGlobalReplayJob":  {may: admins, audited: "replay_job.cancelled"},
	"listReplaysOfGlobalJob": {may: staff},

	"getStats":           {may: staff},
	"getTenantStats":     {may: readers},
	"getEndpointStats":   {may: readers},
	"getSlowest":         {may: staff},
	"getTenantSlowest":   {may: readers},
	"getEndpointSlowest": {may: readers},

	"createSource": {may: admins, body: sourceBody, audited: "source.created"},
	"listSources":  {may: staff},
	"getSource":    {may: staff},
	"updateSource": {may: admins, body: `{"verify":{"secret":"` + secretCanary + `-#"}}`, audited: "source.updated"},
	"deleteSource": {may: admins, audited: "source.deleted"},

	"listParkedRecords":    {may: staff},
	"getParkedRecord":      {may: staff},
	"retryParkedRecords":   {may: admins, body: `{"all":true}`, audited: "source.retried"},
	"discardParkedRecords": {may: admins, body: `{"all":true}`, audited: "source.discarded"},

	"listParkedRows":    {may: staff},
	"retryParkedRows":   {may: admins, body: `{"tenant":"parked#"}`, audited: "outbox.retried"},
	"discardParkedRows": {may: admins, body: `{"tenant":"parked#"}`, audited: "outbox.discarded"},

	"listTenants":  {may: staff},
	"getTenant":    {may: readers},
	"putTenant":    {may: admins, body: `{"name":"#"}`, audited: "tenant.updated"},
	"updateTenant": {may: admins, body: `{"name":"#"}`, audited: "tenant.updated"},
	"deleteTenant": {may: admins, audited: "tenant.deleted"},

	"putEventType":         {may: admins, body: `{"description":"#"}`, audited: "event_type.updated"},
	"deleteEventType":      {may: admins, audited: "event_type.deleted"},
	"getEventType":         {may: staff | tokens},
	"listEventTypes":       {may: staff | tokens},
	"listTenantEventTypes": {may: readers | publishers},
	"getMissingEventTypes": {may: staff},

	"createToken":       {may: admins | portalKey, body: `{"scope":"manage"}`, audited: "token.created"},
	"listTokens":        {may: staff},
	"revokeToken":       {may: admins, audited: "token.revoked"},
	"createGlobalToken": {may: admins, body: `{"scope":"publish"}`, audited: "token.created"},
	"listAllTokens":     {may: staff},
	"revokeAnyToken":    {may: admins, audited: "token.revoked"},

	"createKey": {may: admins, body: `{"name":"#","role":"read"}`, audited: "key.created"},
	"listKeys":  {may: staff},
	"getKey":    {may: staff},
	"revokeKey": {may: admins, audited: "key.revoked"},
	"listAudit": {may: readers | foreignReadToken | foreignManageToken, query: "?limit=250"},
}
