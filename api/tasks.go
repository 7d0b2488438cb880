package api

import "time"

// TaskID names a task.
type TaskID string

func (id TaskID) String() string { return string(id) }

// UnmarshalText refuses what is no id of this kind.
func (id *TaskID) UnmarshalText(text []byte) error { return readID(id, "tsk_", text) }

// CancelRequest chooses among an endpoint's pending deliveries: those that meet all that is given, which must be something.
type CancelRequest struct {
	EventTypes  []TypePattern `json:"event_types,omitzero" minItems:"1" maxItems:"256" doc:"Only these types. * takes all."`
	Since       time.Time     `json:"since,omitzero" nullable:"true" doc:"The message was accepted at or after this time."`
	Until       time.Time     `json:"until,omitzero" nullable:"true" doc:"The message was accepted before this time."`
	MessageIDs  []MessageID   `json:"message_ids,omitzero" minItems:"1" maxItems:"1000" doc:"Only those of these messages."`
	DeliveryIDs []DeliveryID  `json:"delivery_ids,omitzero" minItems:"1" maxItems:"1000" doc:"Only these, in place of message_ids."`
	DryRun      bool          `json:"dry_run,omitzero" doc:"Counts, and changes nothing."`
}

// CancelCount is the answer to the dry run of a cancellation.
type CancelCount struct {
	Matched int64     `json:"matched"`
	Until   time.Time `json:"until" doc:"Give it to the real request, so that it takes no message that was accepted after the count."`
}

// ErasureRequest names the messages to erase.
type ErasureRequest struct {
	OrderingKey string `json:"ordering_key" minLength:"1" maxLength:"255"`
	DryRun      bool   `json:"dry_run,omitzero" doc:"Counts, and changes nothing."`
}

// ErasureCount is the answer to the dry run of an erasure.
type ErasureCount struct {
	Matched int64 `json:"matched"`
}

// Task is work that goes on in steps, also after a restart. A small one is done when it is first shown.
type Task struct {
	ID        TaskID     `json:"id"`
	Type      TaskType   `json:"type"`
	Status    TaskStatus `json:"status"`
	Matched   int64      `json:"matched" doc:"The deliveries that it has cancelled, the retries that it has made due, or the messages that it has erased."`
	CreatedAt time.Time  `json:"created_at"`
}

// TaskType says what a task does.
type TaskType string

// The types of task.
const (
	TaskCancel  TaskType = "cancel"
	TaskSendNow TaskType = "send_now"
	TaskErasure TaskType = "erasure"
)

// Values implements [Enum].
func (TaskType) Values() []TaskType { return []TaskType{TaskCancel, TaskSendNow, TaskErasure} }

// TaskStatus says whether a task has ended.
type TaskStatus string

// The statuses of a task.
const (
	TaskRunning TaskStatus = "running"
	TaskDone    TaskStatus = "done"
)

// Values implements [Enum].
func (TaskStatus) Values() []TaskStatus { return []TaskStatus{TaskRunning, TaskDone} }
