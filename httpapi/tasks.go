package httpapi

import (
	"context"
	"net/http"
	"reflect"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/control"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeTasks() {
	handleBody(a, route{
		method: http.MethodPost, path: endpointPath + "/deliveries/cancel", action: service.Replay, timeout: dryRunTimeout, repeatable: true,
		id: "cancelDeliveries", tag: "Deliveries", summary: "Cancel pending deliveries",
		description: "The endpoint starts no request until the task is done. A replay of missed messages brings them back. A dry run answers 200.",
		status:      http.StatusAccepted, replies: taskOrCount[api.CancelCount](),
	}, cancelDeliveries)
	handleBody(a, route{
		method: http.MethodPost, path: endpointPath + "/deliveries/send-now", action: service.Manage, repeatable: true, optionalBody: true,
		id: "sendNow", tag: "Deliveries", summary: "Send what waits for a retry or the breaker",
		description: "Closes the breaker and makes each retry due, which spends no step of its schedule. A pause and Retry-After still hold.",
		status:      http.StatusAccepted,
	}, sendNow)
	handleBody(a, route{
		method: http.MethodPost, path: tenantPath + "/erasures", timeout: dryRunTimeout, repeatable: true,
		id: "eraseMessages", tag: "Messages", summary: "Erase the messages of an ordering key",
		description: "Erases each that was accepted so far, as erasePayload does. A dry run answers 200.",
		status:      http.StatusAccepted, replies: taskOrCount[api.ErasureCount](),
	}, eraseMessages)
	handle(a, route{
		method: http.MethodGet, path: tenantPath + "/tasks/{id}", action: service.Read,
		id: "getTask", tag: "Deliveries", summary: "Follow a cancellation, a send-now or an erasure",
	}, getTask)
}

// taskReply holds an api.Task or, after a dry run, its count.
type taskReply struct {
	Status int
	Body   any
}

func taskOrCount[Count any]() map[int]reflect.Type {
	return map[int]reflect.Type{http.StatusAccepted: reflect.TypeFor[api.Task](), http.StatusOK: reflect.TypeFor[Count]()}
}

func cancelDeliveries(ctx context.Context, c *call, in *param.Item, body *api.CancelRequest) (*taskReply, error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	request := control.CancelRequest{
		Period: engine.Period{Since: body.Since, Until: body.Until}, EventTypes: convert.Strings[engine.TypePattern](body.EventTypes),
		MessageIDs: checkedIDs[engine.MessageID](body.MessageIDs), DeliveryIDs: checkedIDs[engine.DeliveryID](body.DeliveryIDs),
	}
	if body.DryRun {
		matched, until, err := c.CountCancel(ctx, id, request)
		return &taskReply{http.StatusOK, api.CancelCount{Matched: matched, Until: until}}, err
	}
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	return startedTask(c.CancelDeliveries(ctx, id, request))
}

// checkedIDs reads ids that were checked on decoding. A null among them names nothing.
func checkedIDs[ID any, P interface {
	*ID
	UnmarshalText([]byte) error
}, Text ~string](texts []Text) []ID {
	return convert.Each(texts, func(text Text) (id ID) {
		_ = P(&id).UnmarshalText([]byte(text))
		return id
	})
}

// sendNowRequest has no fields, so that a filter or a dry run is refused, and not ignored.
type sendNowRequest struct{}

func sendNow(ctx context.Context, c *call, in *param.Item, _ *sendNowRequest) (*reply[api.Task], error) {
	id, err := endpointID(*in)
	if err != nil {
		return nil, err
	}
	return shownTask(c.SendNow(ctx, id))
}

func eraseMessages(ctx context.Context, c *call, _ *param.InTenant, body *api.ErasureRequest) (*taskReply, error) {
	if body.DryRun {
		matched, err := c.CountErasure(ctx, body.OrderingKey)
		return &taskReply{http.StatusOK, api.ErasureCount{Matched: matched}}, err
	}
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	return startedTask(c.EraseMessages(ctx, body.OrderingKey))
}

func getTask(ctx context.Context, c *call, in *param.Item) (*reply[api.Task], error) {
	var id engine.TaskID
	if err := pathID(in.ID, &id); err != nil {
		return nil, err
	}
	return shownTask(c.Task(ctx, id))
}

func startedTask(task *query.Task, err error) (*taskReply, error) {
	shown, err := shownTask(task, err)
	if err != nil {
		return nil, err
	}
	return &taskReply{http.StatusAccepted, shown.Body}, nil
}

var taskTypes = map[engine.EventKind]api.TaskType{
	engine.EventBacklogCancelled: api.TaskCancel, engine.EventBacklogHastened: api.TaskSendNow, engine.EventErasureRequested: api.TaskErasure,
}

func shownTask(task *query.Task, err error) (*reply[api.Task], error) {
	if err != nil {
		return nil, err
	}
	shown := api.Task{ID: showID[api.TaskID](task.ID), Type: taskTypes[task.Kind], Status: api.TaskRunning, Matched: task.Matched, CreatedAt: task.CreatedAt.UTC()}
	if task.Done {
		shown.Status = api.TaskDone
	}
	return replyWith(shown), nil
}
