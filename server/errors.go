package server

import (
	"errors"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/internal/sqlstate"
	"github.com/flint/flint/server/internal/python"
	"github.com/flint/flint/types"
)

// mostMessage keeps an error within the trailer that a client allows, in which it is twice, and may be escaped.
const mostMessage = 1500

const (
	analysis    = "org.apache.spark.sql.AnalysisException"
	arithmetic  = "java.lang.ArithmeticException"
	atRunTime   = "org.apache.spark.SparkRuntimeException"
	badArgument = "java.lang.IllegalArgumentException"
	badDate     = "java.time.DateTimeException"
	badIndex    = "java.lang.ArrayIndexOutOfBoundsException"
)

// A client picks its exception by the name of a Java class. These give that for a class of error or else for its SQLSTATE,
// the more particular first.
var (
	exceptionByClass = map[string]string{
		string(python.ErrRaised): "org.apache.spark.api.python.PythonException", "SQL_CONF_NOT_FOUND": "org.apache.spark.SparkNoSuchElementException",
		"CAST_INVALID_INPUT": "java.lang.NumberFormatException", "INVALID_ARRAY_INDEX": badIndex, "INVALID_ARRAY_INDEX_IN_ELEMENT_AT": badIndex,
		"UNSUPPORTED_FEATURE": "java.lang.UnsupportedOperationException", "INVALID_ARGUMENT": badArgument, "INVALID_CONF_VALUE": badArgument,
		"INVALID_PARAMETER_VALUE": atRunTime, "USER_RAISED_EXCEPTION": atRunTime, "DUPLICATED_MAP_KEY": atRunTime,
		"CANNOT_MODIFY_CONFIG": analysis, "INVALID_FORMAT": badArgument,
		"TABLE_VALUED_FUNCTION_FAILED_TO_ANALYZE_IN_PYTHON": analysis, "TABLE_VALUED_FUNCTION_TOO_MANY_TABLE_ARGUMENTS": analysis,
	}
	exceptionByState = []struct{ start, exception string }{
		{"42601", "org.apache.spark.sql.catalyst.parser.ParseException"}, {"42", analysis}, {"0A", analysis}, {"3F", analysis}, {"2B", analysis},
		{"22012", arithmetic}, {"22003", arithmetic}, {"22015", arithmetic}, {"22007", badDate}, {"22008", badDate}, {"22023", badArgument},
		{"2", atRunTime},
	}
)

func exceptionOf(failure *types.Error, state string) string {
	main, _, _ := strings.Cut(string(failure.Class), ".")
	if exception, ok := exceptionByClass[main]; ok {
		return exception
	}
	for _, entry := range exceptionByState {
		if strings.HasPrefix(state, entry.start) {
			return entry.exception
		}
	}
	return "org.apache.spark.SparkException"
}

// statusOf returns an error as Spark sends it.
func statusOf(err error) error {
	failure, isNamed := errors.AsType[*types.Error](redact.Error(err))
	if _, isStatus := status.FromError(err); !isNamed && isStatus {
		return err
	} else if !isNamed { // its code must not be one that makes the client try again
		return status.Error(codes.Internal, shortened(redact.Error(err).Error()))
	}
	state, _ := sqlstate.Of(failure.Class)
	info := &errdetails.ErrorInfo{Reason: exceptionOf(failure, state), Domain: "org.apache.spark"}
	info.Metadata = map[string]string{
		"errorClass": string(failure.Class), "sqlState": state, "messageParameters": "{}", "classes": `["` + info.Reason + `"]`,
	}
	detailed, err := status.New(codes.Internal, shortened(failure.Error())).WithDetails(info)
	if err != nil {
		return err
	}
	return detailed.Err()
}

// shortened keeps the end too, where a traceback has its cause.
func shortened(message string) string {
	if len(message) > mostMessage {
		message = message[:mostMessage/2] + "\n...\n" + message[len(message)-mostMessage/2:]
	}
	return strings.ToValidUTF8(message, "?")
}
