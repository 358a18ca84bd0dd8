import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads a consumer group and prints a line for each good value above a limit. Any number of copies can share the group.
 *
 * <p>Usage: {@code AlarmService GROUP_URL LIMIT}, with a key that has the consume scope in {@code SLUICE_KEY}.
 */
public final class AlarmService {

    private static final JsonMapper JSON = new JsonMapper();
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    public static void main(String[] args) throws InterruptedException {
        String group = args[0];
        double limit = Double.parseDouble(args[1]);
        String consumer = "alarm-service-" + ProcessHandle.current().pid();
        while (true) {
            try {
                JsonNode pulled = post(group + "/pull", Map.of("consumer", consumer, "max", 10, "wait", "20s"));
                if (pulled.has("gap")) {
                    System.out.println("LOST " + pulled.get("gap"));
                }
                List<String> done = new ArrayList<>();
                for (JsonNode delivery : pulled.get("deliveries")) {
                    delivery.get("values").forEach(value -> check(value, limit));
                    done.add(delivery.get("id").asString());
                }
                // Only now: if this process dies before the ack, another gets the same values after ackTimeout.
                post(group + "/ack", Map.of("ids", done));
            } catch (IOException e) {
                System.err.println("Trying again: " + e);
                Thread.sleep(1000);
            }
        }
    }

    /** A value can come twice. Device, point and time identify it, so use them as the key of whatever you store. */
    private static void check(JsonNode value, double limit) {
        JsonNode reading = value.get("value");
        if (value.get("quality").asString().equals("good") && reading.isNumber() && reading.asDouble() > limit) {
            System.out.printf(
                    "ALARM %s %s %s %s%n",
                    value.get("device").asString(),
                    value.get("point").asString(),
                    value.get("at").asString(),
                    reading);
        }
    }

    private static JsonNode post(String url, Object body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .timeout(Duration.ofSeconds(40))
                .header("Authorization", "Bearer " + System.getenv("SLUICE_KEY"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                .build();
        HttpResponse<String> reply = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() >= 500) {
            throw new IOException(reply.body());
        }
        if (reply.statusCode() != 200) {
            throw new IllegalStateException(reply.body());
        }
        return JSON.readTree(reply.body());
    }
}
