// Package codec turns Go values into bytes and back, exactly, for a reader of the same build. It is part of the
// engine's inside, and may change.
//
// Unlike internal/encode, which maps values to SQL's types, it keeps unexported fields, nanoseconds, and the
// difference between nil and empty. Pointers are followed, so values that shared something no longer do. It also
// measures values, and hashes keys alike in every process. Reflection is used once per type. Start at codec.go.
package codec
