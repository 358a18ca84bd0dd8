package dev.sluice.app.cli;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.input.Workbook;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@Command(
        name = "submit",
        sortOptions = false,
        description = "Sends the items of a file or a source to an action, and prints the task group's id.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SubmitCommand extends ClientCommand implements Callable<Integer> {
    private static final Duration KEEP_TRYING = Duration.ofMinutes(2);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final Set<String> PAUSED_ITSELF =
            Set.of("credentials-refused", "too-many-failures", "restored", "load-failed");

    @Parameters(
            paramLabel = "FILE",
            arity = "0..1",
            description = "CSV, TSV, .xlsx, .json or .ndjson. It may end in .gz.")
    @Nullable
    Path file;

    @Option(names = "--source", paramLabel = "NAME", description = "Take the items from this source instead of a file.")
    @Nullable
    String source;

    @Option(names = "--with", paramLabel = "NAME=VALUE", description = "A parameter of the source.")
    Map<String, String> sourceParameters = new LinkedHashMap<>();

    @Option(names = "--action", required = true, paramLabel = "NAME", description = "What to do with each item.")
    String action;

    @Option(
            names = "--watch",
            description = "Show progress until the end, and exit with 0 only if every item succeeded.")
    boolean watch;

    @Option(
            names = "--failed",
            paramLabel = "OUT",
            description = "Watch, and write the failed rows to this .csv, .xlsx or .ndjson file.")
    @Nullable
    Path failed;

    @Option(
            names = {"-p", "--parameter"},
            paramLabel = "NAME=VALUE",
            description = "A parameter of POST /task-groups, such as name, priority, startAt, onInvalid or charset.")
    Map<String, String> parameters = new LinkedHashMap<>();

    @Option(
            names = "--idempotency-key",
            paramLabel = "KEY",
            description = "With the same key and file, a second run follows the first group and sends nothing again.")
    String idempotencyKey = UUID.randomUUID().toString();

    @Override
    public Integer call() {
        Client client = Client.fromEnvironment(tenant);
        HttpRequest.Builder upload = upload(client);
        if (failed != null
                && !Files.isWritable(requireNonNull(failed.toAbsolutePath().getParent()))) {
            throw new Failure("The folder of " + failed + " can't be written.");
        }
        // Until Sluice has answered once, a silence is most likely a wrong address.
        client.isAdmin();
        String id = submit(client, upload).path("id").asString();
        spec.commandLine().getOut().println(id);
        if (!watch && failed == null) {
            return 0;
        }
        JsonNode group = follow(client, id);
        if (failed != null) {
            download(client, id, failed);
        }
        Optional.ofNullable(group.path("loadError").stringValue(null))
                .ifPresent(error -> spec.commandLine().getErr().println("The load failed: " + error));
        return group.path("status").asString().equals("completed")
                        && group.path("succeeded").asInt()
                                == group.path("total").asInt()
                ? 0
                : 1;
    }

    private HttpRequest.Builder upload(Client client) {
        if ((file == null) == (source == null) || (source == null && !sourceParameters.isEmpty())) {
            throw new Failure("Give either a FILE, or --source with its --with parameters.");
        }
        String query = parameters.entrySet().stream()
                .map(one -> "&" + Client.encode(one.getKey()) + "=" + Client.encode(one.getValue()))
                .collect(Collectors.joining());
        if (!idempotencyKey.matches("\\p{Graph}+")) {
            throw new Failure("--idempotency-key takes ASCII letters, digits and signs.");
        }
        HttpRequest.Builder request = client.request("/task-groups?action=" + Client.encode(action) + query
                        + (source == null ? "" : "&source=" + Client.encode(source)))
                .header("Idempotency-Key", idempotencyKey);
        return file != null
                ? withFile(request, file)
                : request.header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(
                                JsonMapper.shared().writeValueAsString(sourceParameters)));
    }

    private static HttpRequest.Builder withFile(HttpRequest.Builder request, Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        request.header("Content-Type", typeOf(name.replaceFirst("\\.gz$", "")));
        try {
            // A pipe could not be read again for a second try.
            if (Files.isRegularFile(file)) {
                return (name.endsWith(".gz") ? request.header("Content-Encoding", "gzip") : request)
                        .POST(HttpRequest.BodyPublishers.ofFile(file));
            }
        } catch (FileNotFoundException e) {
            // The same as below.
        }
        throw new Failure("There is no file " + file + ".");
    }

    private JsonNode submit(Client client, HttpRequest.Builder upload) {
        try {
            return patiently(() -> client.send(upload).body());
        } catch (Failure e) {
            String faults = e.errors.stream()
                    .skip(1)
                    .map(error -> "\n  " + error.describe())
                    .collect(Collectors.joining());
            String advice = mayPass(e)
                    ? " It may have been accepted. To try again safely, add --idempotency-key " + idempotencyKey
                    : "";
            throw new Failure(e.getMessage() + faults + advice);
        }
    }

    private JsonNode follow(Client client, String id) {
        var progress = new Progress(spec.commandLine().getErr(), CommandLine.Help.Ansi.AUTO.enabled());
        while (true) {
            JsonNode group = patiently(
                    () -> client.get("/task-groups/" + id + "?wait=500ms").body());
            boolean stuck = group.path("status").asString().equals("paused")
                    && PAUSED_ITSELF.contains(group.path("waitingReason").asString(""));
            boolean over = group.hasNonNull("finishedAt") || stuck;
            progress.show(group, System.nanoTime(), over);
            if (over) {
                return group;
            }
        }
    }

    /** By way of a draft, so that half a download never has the name. */
    private void download(Client client, String id, Path target) {
        String type = typeOf(target.toString().toLowerCase(Locale.ROOT));
        Path draft = target.resolveSibling(target.getFileName() + ".part");
        HttpRequest.Builder request = client.request("/task-groups/" + id + "/results?status=failed"
                        + (type.endsWith("json") ? "" : "&layout=source"))
                .header("Accept", type);
        patiently(() -> {
            int status = client.exchange(
                            request,
                            HttpResponse.BodyHandlers.ofFile(
                                    draft,
                                    StandardOpenOption.CREATE,
                                    StandardOpenOption.WRITE,
                                    StandardOpenOption.TRUNCATE_EXISTING))
                    .statusCode();
            if (status != 200) {
                throw new Failure(
                        "The failed rows could not be fetched: the reply was " + status + ".", status, List.of());
            }
            return draft;
        });
        try {
            Files.move(draft, target, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw new Failure(target + " can't be written: " + e);
        }
    }

    private <T> T patiently(Supplier<T> request) {
        Long firstFailure = null;
        while (true) {
            try {
                return request.get();
            } catch (Failure e) {
                if (firstFailure == null && mayPass(e)) {
                    firstFailure = System.nanoTime();
                    spec.commandLine().getErr().println(e.getMessage() + " Trying again.");
                }
                if (firstFailure == null || !mayPass(e) || System.nanoTime() - firstFailure > KEEP_TRYING.toNanos()) {
                    throw e;
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    /** 409 means that an earlier try is still being read. */
    private static boolean mayPass(Failure failure) {
        return Set.of(0, 408, 409, 429, 502, 503, 504).contains(failure.status);
    }

    private static String typeOf(String name) {
        return switch (name.substring(name.lastIndexOf('.') + 1)) {
            case "xlsx" -> Workbook.MEDIA_TYPE;
            case "json" -> "application/json";
            case "ndjson", "jsonl" -> "application/x-ndjson";
            default -> "text/csv";
        };
    }
}
