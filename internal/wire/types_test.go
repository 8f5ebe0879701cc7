package wire

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/flint/flint/types"
)

func TestCollationIsTheSecondFieldOfAString(t *testing.T) {
	want, err := types.Collated("de_CI")
	if err != nil {
		t.Fatal(err)
	}
	const message = "\x12\x05de_CI"
	if sent, err := proto.Marshal(ExportType(want).Text); err != nil || string(sent) != message {
		t.Errorf("sent %q, %v", sent, err)
	}
	received := &Type{Text: &Type_Collated{}}
	if err := proto.Unmarshal([]byte("\x08\x00"+message), received.Text); err != nil {
		t.Fatal(err)
	}
	if got, ok := ImportType(received); !ok || got != want {
		t.Errorf("received %s", got)
	}
}
