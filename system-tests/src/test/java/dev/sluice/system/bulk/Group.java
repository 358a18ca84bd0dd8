package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** A submitted group, as its tenant sees it. */
record Group(Api api, String id) {

    String path() {
        return "/task-groups/" + id;
    }

    JsonNode read() {
        return api.get(path()).ok().json();
    }

    int count(String field) {
        return read().get(field).asInt();
    }

    JsonNode control(String verb) {
        return api.post(path() + "/" + verb).expect(200).json();
    }

    JsonNode awaitEnd() {
        JsonNode group = api.get(path() + "?wait=170s").ok().json();
        assertThat(group.hasNonNull("finishedAt")).as("%s has ended", group).isTrue();
        return group;
    }

    void awaitAllSucceeded() {
        JsonNode group = awaitEnd();
        assertThat(group.get("status").asString()).isEqualTo("completed");
        assertThat(group.get("succeeded")).as("succeeded of %s", group).isEqualTo(group.get("total"));
    }

    void await(String field, String value) {
        Bulk.eventually(() -> value.equals(read().get(field).asString("")));
    }

    void awaitProgress(int items) {
        int goal = count("succeeded") + items;
        Bulk.eventually(() -> count("succeeded") >= goal);
    }

    void cancel() {
        control("cancel");
        awaitEnd();
    }

    List<JsonNode> results(String query) {
        return api.get(path() + "/results" + query).lines();
    }

    /** Their statuses, once none is left open. */
    List<String> settledExecutions() {
        Supplier<List<JsonNode>> executions = () -> api.all(path() + "/executions");
        Bulk.eventually(() -> executions.get().stream()
                .flatMap(execution -> execution.findValues("status").stream())
                .allMatch(status -> Set.of("COMPLETED", "STOPPED", "FAILED").contains(status.asString())));
        return executions.get().stream()
                .map(execution -> execution.get("status").asString())
                .toList();
    }

    /** The slices of all its executions. */
    List<JsonNode> slices() {
        return api.all(path() + "/executions").stream()
                .flatMap(execution -> execution.get("slices").valueStream())
                .toList();
    }

    /** For a group in its first round. Both the slices and the steps that add them up must give its counts. */
    void assertExecutionsAddUp() {
        JsonNode group = read();
        List<JsonNode> sums = api.all(path() + "/executions").stream()
                .map(execution -> execution.at("/steps/0"))
                .toList();
        for (List<JsonNode> steps : List.of(slices(), sums)) {
            assertThat(steps.stream()
                            .mapToInt(step -> step.get("writeCount").asInt())
                            .sum())
                    .as("written in %s", steps)
                    .isEqualTo(group.get("succeeded").asInt());
            assertThat(steps.stream()
                            .mapToInt(step -> step.get("failedCount").asInt())
                            .sum())
                    .isEqualTo(group.get("failed").asInt());
        }
    }

    List<String> exitCodes() {
        return api.all(path() + "/executions").stream()
                .map(execution -> execution.get("exitCode").asString())
                .toList();
    }

    /** Once it has ended, each item's error code and error, or "succeeded". */
    List<String> outcomes() {
        awaitEnd();
        return results("").stream()
                .map(result -> result.get("status").asString().equals("succeeded")
                        ? "succeeded"
                        : result.get("errorCode").asString() + ": "
                                + result.get("error").asString())
                .toList();
    }
}
