package dev.sluice.opcua;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.value.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.eclipse.milo.opcua.sdk.client.subscriptions.OpcUaMonitoredItem;
import org.eclipse.milo.opcua.sdk.client.subscriptions.OpcUaSubscription;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.Stack;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;

/** Subscribes to the nodes of one connection, as far as the server lets it. */
final class NodeSubscriptions implements OpcUaSubscription.SubscriptionListener {

    private static final int USUAL_ITEMS = 5000;
    private static final int USUAL_ITEMS_IN_A_CALL = 1000;
    private static final long LONGEST_PUBLISHING_MILLIS = 250;

    /** Room for changes while a reply is late. */
    private static final int QUEUE = 10;

    private final PlcConnection connection;
    private final Consumer<List<Reading>> outlet;
    private final Runnable pollSoon;
    private volatile boolean lostValues;

    NodeSubscriptions(PlcConnection connection, Consumer<List<Reading>> outlet, Runnable pollSoon) {
        this.connection = connection;
        this.outlet = outlet;
        this.pollSoon = pollSoon;
    }

    boolean hasLostValues() {
        return lostValues;
    }

    void subscribe(List<WatchedNode> nodes, Duration interval) throws DeviceException {
        int items = connection.limit(NodeIds.Server_ServerCapabilities_MaxMonitoredItemsPerSubscription, USUAL_ITEMS);
        int inACall = connection.limit(
                NodeIds.Server_ServerCapabilities_OperationLimits_MaxMonitoredItemsPerCall, USUAL_ITEMS_IN_A_CALL);
        for (List<WatchedNode> part : PlcConnection.parts(
                nodes.stream().filter(one -> one.node != null).toList(), items)) {
            var subscription = new OpcUaSubscription(
                    connection.client(), (double) Math.min(interval.toMillis(), LONGEST_PUBLISHING_MILLIS));
            subscription.setSubscriptionListener(this);
            subscription.setMaxMonitoredItemsPerCall(uint(inACall));
            if (!connection.await(
                    subscription.createAsync().toCompletableFuture().handle((done, refusal) -> refusal == null))) {
                return;
            }
            part.forEach(one -> subscription.addMonitoredItem(itemOf(one, interval)));
            connection
                    .await(
                            CompletableFuture.supplyAsync(subscription::createMonitoredItems, Stack.sharedExecutor()),
                            2 + part.size() / inACall)
                    .forEach(result -> watchedBy(result.monitoredItem()).subscribed = result.isGood());
        }
    }

    @Override
    public void onDataReceived(OpcUaSubscription subscription, List<OpcUaMonitoredItem> items, List<DataValue> values) {
        long now = System.currentTimeMillis();
        var readings = new ArrayList<Reading>(items.size());
        for (int i = 0; i < items.size() && !connection.isBroken(); i++) {
            if (values.get(i).statusCode().isOverflowSet()) {
                lostValues = true;
            }
            if (values.get(i).statusCode().value() == StatusCodes.Bad_NodeIdUnknown) {
                // A server need not watch a node again that is made anew.
                watchedBy(items.get(i)).subscribed = false;
            }
            watchedBy(items.get(i)).takeIfChanged(values.get(i), now).ifPresent(readings::add);
        }
        if (!readings.isEmpty()) {
            outlet.accept(readings);
        }
    }

    /** Its last change may be among them, so everything is read anew. */
    @Override
    public void onNotificationDataLost(OpcUaSubscription subscription) {
        lostValues = true;
        giveUp();
    }

    @Override
    public void onWatchdogTimerElapsed(OpcUaSubscription subscription) {
        giveUp();
    }

    @Override
    public void onStatusChanged(OpcUaSubscription subscription, StatusCode status) {
        giveUp();
    }

    private void giveUp() {
        connection.markBroken();
        pollSoon.run();
    }

    private static OpcUaMonitoredItem itemOf(WatchedNode watched, Duration interval) {
        OpcUaMonitoredItem item = OpcUaMonitoredItem.newDataItem(requireNonNull(watched.node));
        item.setSamplingInterval(
                (double) requireNonNullElse(watched.point.definition().traits().pollInterval(), interval)
                        .toMillis());
        item.setQueueSize(uint(QUEUE));
        item.setUserObject(watched);
        return item;
    }

    private static WatchedNode watchedBy(OpcUaMonitoredItem item) {
        return (WatchedNode) item.getUserObject().orElseThrow();
    }
}
