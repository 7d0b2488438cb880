package engine

import (
	"slices"
)

// TaskID names a task that someone has asked for, and may follow.
type TaskID = ID[taskPrefix]

type taskPrefix struct{}

func (taskPrefix) Prefix() string { return "tsk_" }

// Task is an event whose consequences the router works off in steps.
type Task struct {
	Position Position
	Kind     EventKind
	Endpoint EndpointID
	// Background is set for a replay that live messages pass.
	Background bool
}

// TaskQueue says which of a tenant's open tasks takes the next step. The zero value is empty.
type TaskQueue struct {
	// open has the next in turn first.
	open []Task
}

// Add takes new tasks, in the order of the log. Those that cancel get the next turns.
func (q *TaskQueue) Add(tasks ...Task) {
	for _, task := range tasks {
		if task.Kind == EventReplayRequested {
			q.open = append(q.open, task)
		} else {
			q.open = slices.Insert(q.open, 0, task)
		}
	}
}

// Next returns the task whose turn it is, if any may go on. deferredFrom is where
// the tenant's unrouted messages begin, or zero, as read after the last Add.
func (q *TaskQueue) Next(deferredFrom Position) (Task, bool) {
	index := slices.IndexFunc(q.open, func(task Task) bool { return q.ready(task, deferredFrom) })
	if index < 0 {
		return Task{}, false
	}
	task := q.open[index]
	// Those that had to wait go to the back too, so that the next search does not pass them again.
	q.open = append(q.open[index+1:], q.open[:index+1]...)
	return task, true
}

// Done says that a task has taken its last step.
func (q *TaskQueue) Done(task Task) {
	q.open = slices.DeleteFunc(q.open, func(open Task) bool { return open == task })
}

// ready has each task wait for the messages before it, and for the earlier tasks that it follows.
func (q *TaskQueue) ready(task Task, deferredFrom Position) bool {
	if deferredFrom != 0 && deferredFrom < task.Position {
		return false
	}
	if !task.shapesQueue() && task.Kind != EventTenantDeleted {
		return true
	}
	return !slices.ContainsFunc(q.open, func(other Task) bool { return other.Position < task.Position && task.follows(other) })
}

func (t Task) shapesQueue() bool {
	return t.Kind == EventReplayRequested || t.Kind == EventBacklogCancelled
}

// follows has a tenant's deletion come after all, and the replays of one queue in their order. A
// cancellation by hand takes what earlier replays bring, and later ones can bring back what it took.
func (t Task) follows(earlier Task) bool {
	switch {
	case t.Kind == EventTenantDeleted:
		return true
	case !earlier.shapesQueue() || earlier.Endpoint != t.Endpoint:
		return false
	default:
		return t.Kind != earlier.Kind || t.Kind == EventReplayRequested && t.Background == earlier.Background
	}
}
