package com.example;

import java.util.List;
import java.util.Map;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.api.ConsumerGroupsApi;
import org.openapitools.client.api.ConsumingApi;
import org.openapitools.client.api.DevicesApi;
import org.openapitools.client.api.SubscriptionsApi;
import org.openapitools.client.api.TaskGroupsApi;
import org.openapitools.client.api.ValuesApi;
import org.openapitools.client.model.GroupRequest;
import org.openapitools.client.model.NewValue;
import org.openapitools.client.model.PointPattern;
import org.openapitools.client.model.PullRequest;
import org.openapitools.client.model.Pulled;
import org.openapitools.client.model.SubscriptionRequest;
import org.openapitools.client.model.TaskGroup;

/** Runs a task group, then pushes a value and pulls it. It reads SLUICE_URL and SLUICE_KEY. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws ApiException {
        var client = new ApiClient();
        client.updateBaseUri(System.getenv("SLUICE_URL"));
        client.setRequestInterceptor(
                request -> request.header("Authorization", "Bearer " + System.getenv("SLUICE_KEY")));
        runGroup(new TaskGroupsApi(client));
        pullValue(client);
    }

    private static void runGroup(TaskGroupsApi groups) throws ApiException {
        List<Map<String, Object>> items = List.of(Map.of("to", "a@mail.example"), Map.of("to", "b@mail.example"));
        // Each null is an optional parameter.
        TaskGroup submitted = groups.postTaskGroups(
                "send-message",
                items,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
        TaskGroup finished = groups.getTaskGroupsById(submitted.getId().toString(), "60s", null);
        System.out.println(finished.getSucceeded() + " succeeded");
    }

    private static void pullValue(ApiClient client) throws ApiException {
        String device = new DevicesApi(client)
                .putDevicesByName("boiler", Map.of("protocol", "push"), null, null)
                .getName();
        new SubscriptionsApi(client)
                .putSubscriptionsByName(
                        "heat",
                        new SubscriptionRequest()
                                .addPointsItem(new PointPattern().device(device).point("*"))
                                .deliveryReliability(SubscriptionRequest.DeliveryReliabilityEnum.BOTH),
                        null,
                        null);
        new ConsumerGroupsApi(client)
                .putSubscriptionsByNameGroupsByGroup(
                        "heat",
                        "billing",
                        new GroupRequest().startFrom(GroupRequest.StartFromEnum.EARLIEST),
                        null,
                        null);
        new ValuesApi(client)
                .postValues(List.of(new NewValue().device(device).point("flow").value(61.5)), null);
        Pulled pulled = new ConsumingApi(client)
                .postSubscriptionsByNameGroupsByGroupPull(
                        "heat", "billing", new PullRequest().consumer("me").wait("30s"), null);
        pulled.getDeliveries().stream()
                .flatMap(delivery -> delivery.getValues().stream())
                .forEach(value -> System.out.println(value.getPoint() + " is " + value.getValue()));
    }
}
