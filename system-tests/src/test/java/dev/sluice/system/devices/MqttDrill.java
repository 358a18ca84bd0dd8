package dev.sluice.system.devices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Customer;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Two devices of one broker, whose every QoS 1 message must reach history. */
class MqttDrill {

    private static final List<String> DEVICES = List.of("five", "three");

    private final long start = System.currentTimeMillis() - 600_000;
    private int sent;

    @Test
    void nothingIsLostThroughEditsAKillATakeoverAndRestartsOfRedisAndTheBroker() throws IOException {
        try (Servers servers = Servers.startLocal();
                Mosquitto broker = new Mosquitto();
                SluiceNode centre =
                        SluiceNode.serving(servers).roles("api,pipeline").launch();
                SluiceNode first = SluiceNode.serving(servers).roles("poller").launch();
                SluiceNode second = SluiceNode.serving(servers).roles("poller")) {
            var site = new Site(Customer.create(centre.awaitReady().admin()));
            first.awaitReady();
            site.device("five", broker.device(), "topicPrefix", "five/");
            site.device("three", broker.device(), "topicPrefix", "three/", "version", "3.1.1", "clientId", "older");
            DEVICES.forEach(device -> putPoints(site, device, "V"));
            DEVICES.forEach(device -> broker.awaitSubscription(device + "/n"));

            CompletableFuture<Void> flowing = CompletableFuture.runAsync(() -> publish(broker, 1000));
            for (int edit = 0; !flowing.isDone(); edit++) {
                putPoints(site, DEVICES.get(edit % 2), "V" + edit);
            }
            flowing.join();
            awaitAll(site);

            // The poller now holds messages that it can't store, and must not have acknowledged them.
            servers.redis().crash();
            publish(broker, 300);
            first.kill();
            publish(broker, 300);
            servers.redis().start();
            broker.stop();
            broker.start();
            second.start();
            awaitAll(site);

            broker.stop();
            broker.start();
            publish(broker, 300);
            awaitAll(site);
        }
    }

    private static void putPoints(Site site, String device, String unit) {
        site.points(device, "", "name,topic,pointer,timePointer,timeFormat,unit\nn,n,/n,/at,epoch-ms," + unit)
                .ok();
    }

    private void publish(Mosquitto broker, int count) {
        for (String device : DEVICES) {
            broker.publish(
                    device + "/n",
                    false,
                    IntStream.range(sent, sent + count)
                            .mapToObj(n -> "{\"n\": %d, \"at\": %d}".formatted(n, start + n)));
        }
        sent += count;
    }

    private void awaitAll(Site site) {
        for (String device : DEVICES) {
            Site.patiently()
                    .pollInterval(Duration.ofSeconds(1))
                    .untilAsserted(() -> assertThat(site.history(device, "n"))
                            .filteredOn(value -> value.get("quality").asString().equals("good"))
                            .map(value -> value.get("value").asInt())
                            .isEqualTo(IntStream.range(0, sent).boxed().toList()));
        }
    }
}
