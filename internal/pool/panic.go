package pool

import (
	"fmt"
	"runtime/debug"
)

// A Panic is a recovered panic, with the stack of the goroutine that raised it.
type Panic struct {
	Value any
	Stack []byte
}

// Recovered describes why a function did not return. Call it from the deferred
// function, with the result of recover; nil stands for [runtime.Goexit]. A
// Panic that was raised again keeps its first stack.
func Recovered(value any) *Panic {
	switch v := value.(type) {
	case *Panic:
		return v
	case nil:
		value = "runtime.Goexit was called"
	}
	return &Panic{Value: value, Stack: debug.Stack()}
}

// Error gives the value on the first line, and then the stack.
func (p *Panic) Error() string {
	return fmt.Sprintf("panic: %v\n\n%s", p.Value, p.Stack)
}

// Unwrap returns the value, if it is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}
