package engine

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATaskWaitsOnlyForItsTenantsEarlierMessages(t *testing.T) {
	first, second := EndpointID{1}, EndpointID{2}
	turns := func(deferredFrom Position) (positions []Position) {
		var q TaskQueue
		q.Add(Task{10, EventReplayRequested, first, false}, Task{20, EventReplayRequested, first, false}, Task{30, EventReplayRequested, second, false},
			Task{40, EventEndpointDeleted, second, false}, Task{Position: 50, Kind: EventTenantDeleted})
		for range 4 {
			task, _ := q.Next(deferredFrom)
			positions = append(positions, task.Position)
		}
		return positions
	}
	require.Equal(t, []Position{40, 10, 30, 40}, turns(0))
	require.Equal(t, []Position{10, 10, 10, 10}, turns(25))
	require.Equal(t, []Position{0, 0, 0, 0}, turns(5))
}

func TestEveryTaskEndsAndNoneOvertakesWhatItMustFollow(t *testing.T) {
	t.Parallel()
	kinds := []EventKind{EventReplayRequested, EventReplayRequested, EventReplayCancelled, EventBacklogCancelled, EventMessageErased, EventTenantDeleted}
	for seed := range uint64(200) {
		var (
			random = rand.New(rand.NewPCG(seed, 0))
			queue  TaskQueue
			open   []Task
		)
		for now := Position(1); now < 1000; now++ {
			if now < 100 && random.IntN(3) == 0 {
				task := Task{now, kinds[random.IntN(len(kinds))], EndpointID{byte(random.IntN(3))}, false}
				queue.Add(task)
				open = append(open, task)
			}
			deferredFrom := Position(random.IntN(2) * random.IntN(int(now)))
			task, found := queue.Next(deferredFrom)
			if !found {
				require.True(t, len(open) == 0 || (deferredFrom != 0 && deferredFrom < open[0].Position), "seed %d: the oldest task may go on", seed)
				continue
			}
			index := slices.Index(open, task)
			require.False(t, deferredFrom != 0 && deferredFrom < task.Position, "seed %d: it passed a message", seed)
			for _, earlier := range open[:index] {
				bothReplay := task.Kind == EventReplayRequested && earlier.Kind == task.Kind && earlier.Endpoint == task.Endpoint
				kinds := []EventKind{task.Kind, earlier.Kind}
				replayAndCancel := slices.Contains(kinds, EventReplayRequested) && slices.Contains(kinds, EventBacklogCancelled) && earlier.Endpoint == task.Endpoint
				require.False(t, bothReplay || replayAndCancel || task.Kind == EventTenantDeleted, "seed %d: %v passed %v", seed, task, earlier)
			}
			if random.IntN(3) == 0 {
				queue.Done(task)
				open = slices.Delete(open, index, index+1)
			}
		}
		require.Empty(t, open, "seed %d", seed)
	}
}

func TestAReplayDoesNotWaitForOneInTheBackground(t *testing.T) {
	var q TaskQueue
	q.Add(Task{10, EventReplayRequested, EndpointID{1}, true}, Task{20, EventReplayRequested, EndpointID{1}, true}, Task{30, EventReplayRequested, EndpointID{1}, false})
	for _, want := range []Position{10, 30, 10, 30} {
		task, _ := q.Next(0)
		require.Equal(t, want, task.Position)
	}
}
