package dev.sluice.iot.device.question;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.device.DeviceId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A question as a poller takes it. The link and the device are null where it is about the network as a whole. */
public record Question(
        long id, Kind kind, String protocol, @Nullable String link, DeviceId device, long revision, String body) {

    public enum Kind {
        TEST_READ,
        DISCOVER_POINTS,
        DISCOVER_DEVICES
    }

    /** A result, or the refusal that the asker passes on. */
    public record Answer(@Nullable JsonNode result, int status, String type, String detail, List<InputError> errors) {

        static Answer of(JsonNode result) {
            return new Answer(result, 200, "", "", List.of());
        }

        static Answer of(Problem problem) {
            return new Answer(null, problem.status(), problem.type(), problem.detail(), problem.errors());
        }

        JsonNode orThrow() {
            if (status == 200) {
                return requireNonNull(result);
            }
            throw errors.isEmpty() ? Problem.of(status, type, detail) : Problem.invalid(errors);
        }
    }
}
