package dev.sluice.app.pointwrite;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.action.OwnQueue;
import dev.sluice.bulk.retention.GroupErased;
import dev.sluice.bulk.template.Previewable;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.write.PointWrites;
import dev.sluice.iot.device.write.WriteCheck;
import dev.sluice.iot.device.write.WriteFailure;
import dev.sluice.iot.device.write.WriteGroup;
import dev.sluice.iot.device.write.WriteHolds;
import dev.sluice.iot.device.write.WriteOutcome;
import dev.sluice.iot.device.write.WriteRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Sets a value on many devices, with a result for each. */
@Component
class PointWriteAction implements BulkAction, OwnQueue, Previewable {

    static final String TYPE = "point-write";

    private final PointWrites writes;
    private final WriteHolds holds;
    private final WriteCheck check;

    PointWriteAction(PointWrites writes, WriteHolds holds, WriteCheck check) {
        this.writes = writes;
        this.holds = holds;
        this.check = check;
    }

    @Override
    public String type() {
        return TYPE;
    }

    @Override
    public boolean builtIn() {
        return true;
    }

    @Override
    public Set<Scope> requiredScopes() {
        return Set.of(Scope.CONTROL);
    }

    @Override
    public Duration timeout() {
        return Duration.ofMinutes(10);
    }

    @Override
    public int batchSize() {
        return 25;
    }

    @Override
    public List<ItemProblem> check(Tenant tenant, JsonNode item) {
        var faults = new ArrayList<InputError>();
        return WriteRequest.read(item, faults).isPresent()
                ? List.of()
                : faults.stream()
                        .map(fault -> new ItemProblem(fault.field(), fault.message()))
                        .toList();
    }

    @Override
    public CompletionStage<List<ItemResult>> perform(ActionCall call) {
        SortedMap<Integer, WriteRequest> byIndex = new TreeMap<>();
        call.items()
                .forEach(item -> byIndex.put(
                        item.index(),
                        WriteRequest.read(item.value(), new ArrayList<>()).orElseThrow()));
        // No write may leave once the call has timed out and been reported as failed, so half its time is held back.
        var group = new WriteGroup(
                call.taskGroupId(),
                call.tenant(),
                call.submittedBy(),
                call.dueAt(),
                call.acceptedAt(),
                call.timeout().dividedBy(2));
        return writes.submit(group, byIndex)
                .thenApply(outcomes ->
                        outcomes.stream().map(PointWriteAction::result).toList());
    }

    @Override
    public JsonNode preview(ActionCall call) {
        Function<WriteRequest, WriteCheck.Result> checked = check.of(call.tenant());
        ObjectNode preview = JsonNodeFactory.instance.objectNode();
        for (Item item : call.items()) {
            WriteRequest request =
                    WriteRequest.read(item.value(), new ArrayList<>()).orElseThrow();
            ObjectNode write = preview.withArrayProperty("writes")
                    .addObject()
                    .put("device", request.device())
                    .put("point", request.point());
            WriteCheck.Result result = checked.apply(request);
            if (result instanceof WriteCheck.Allowed allowed) {
                write.set("value", allowed.value());
            } else {
                write.put("error", ((WriteCheck.Denied) result).outcome().error());
            }
        }
        return preview;
    }

    @Override
    public Set<String> numericFields() {
        return Set.of("value");
    }

    @Override
    public Optional<OwnQueue> ownQueue() {
        return Optional.of(this);
    }

    @Override
    public void hold(UUID taskGroupId) {
        holds.hold(taskGroupId);
    }

    @Override
    public void release(UUID taskGroupId) {
        holds.release(taskGroupId);
    }

    @Override
    public boolean isBusy(UUID taskGroupId) {
        return holds.isBusy(taskGroupId);
    }

    @Override
    public SortedMap<Integer, ItemResult> results(UUID taskGroupId, int fromIndex) {
        SortedMap<Integer, ItemResult> results = new TreeMap<>();
        writes.sent(taskGroupId, fromIndex).forEach((index, outcome) -> results.put(index, result(outcome)));
        return results;
    }

    @EventListener
    void forget(GroupErased group) {
        holds.erase(group.id());
    }

    private static ItemResult result(WriteOutcome outcome) {
        if (outcome.failure() == WriteFailure.WITHDRAWN) {
            return ItemResult.withdrawn();
        }
        ObjectNode response = JsonNodeFactory.instance.objectNode();
        response.set("previous", outcome.previous());
        response.set("readBack", outcome.readBack());
        WriteFailure failure = outcome.failure();
        if (failure == null) {
            return ItemResult.succeeded(response);
        }
        // Never "unavailable": one dead device says nothing about the others.
        String error = requireNonNull(outcome.error());
        ItemResult result = failure.mayPass()
                ? ItemResult.retryable(WireNames.of(failure), error)
                : ItemResult.failed(WireNames.of(failure), error);
        return outcome.previous() == null ? result : result.withResponse(response);
    }
}
