package dev.sluice.app.cli;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Reads and writes YAML as JSON values. Only {@code true}, {@code false}, {@code null} and JSON's numbers are no text, so {@code no} and {@code 007} stay as typed. */
final class SettingsYaml {
    private static final Pattern NO_TEXT =
            Pattern.compile("true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d{1,3})?");
    private static final Resolver TYPES = new Resolver();
    private static final int MOST_VALUES = 5_000_000;

    private final Path file;
    private final Map<String, Integer> lines = new HashMap<>();
    final JsonNode root;

    SettingsYaml(Path file) {
        this.file = file;
        var options = new LoaderOptions();
        options.setCodePointLimit(64 << 20);
        options.setMaxAliasesForCollections(100_000);
        options.setMergeOnCompose(true);
        try (var in = new UnicodeReader(Files.newInputStream(file))) {
            Node node = new Yaml(options).compose(in);
            root = node == null ? NullNode.getInstance() : valueOf(node, JsonPointer.empty());
        } catch (MarkedYAMLException e) {
            throw new Failure(file + ":" + (e.getProblemMark().getLine() + 1) + ": this is not valid YAML: "
                    + e.getProblem() + ".");
        } catch (YAMLException e) {
            throw new Failure(file
                    + (e.getCause() instanceof CharacterCodingException
                            ? " is not UTF-8. Save it as UTF-8."
                            : " is not valid YAML: " + e.getMessage()));
        } catch (IOException e) {
            throw new Failure(file + " can't be read: " + e);
        }
    }

    /** It names the line of {@code place}, or of the nearest that holds it. */
    Failure fault(JsonPointer place, String message) {
        JsonPointer known = place;
        while (known != null && !lines.containsKey(known.toString())) {
            known = known.head();
        }
        return new Failure(file + ":" + (known == null ? 1 : lines.getOrDefault(known.toString(), 1)) + ": " + message);
    }

    /** Keys keep their order. Each row of a list is on a line of its own, so that a change is one line in a diff. */
    static String write(JsonNode value) {
        var options = new DumperOptions();
        options.setSplitLines(false);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        var text = new StringWriter();
        new Yaml(options).serialize(nodeOf(value, false), text);
        return text.toString();
    }

    private JsonNode valueOf(Node node, JsonPointer place) {
        lines.putIfAbsent(place.toString(), node.getStartMark().getLine() + 1);
        if (lines.size() > MOST_VALUES || node.isTwoStepsConstruction()) {
            throw fault(place, "the file is too large, or refers to itself.");
        }
        if (node instanceof SequenceNode list) {
            ArrayNode values = Client.JSON.createArrayNode();
            list.getValue().forEach(item -> values.add(valueOf(item, place.appendIndex(values.size()))));
            return values;
        }
        if (node instanceof MappingNode map) {
            ObjectNode fields = Client.JSON.createObjectNode();
            map.getValue().forEach(pair -> add(fields, pair, place));
            return fields;
        }
        var scalar = (ScalarNode) node;
        if (scalar.isPlain() && scalar.getValue().matches("~?")) {
            return NullNode.getInstance();
        }
        return scalar.isPlain() && NO_TEXT.matcher(scalar.getValue()).matches()
                ? Client.JSON.readTree(scalar.getValue())
                : StringNode.valueOf(scalar.getValue());
    }

    private void add(ObjectNode fields, NodeTuple pair, JsonPointer place) {
        if (!(pair.getKeyNode() instanceof ScalarNode key)) {
            throw fault(place, "a key must be a name.");
        }
        JsonPointer inner = place.appendProperty(key.getValue());
        lines.put(inner.toString(), key.getStartMark().getLine() + 1);
        if (fields.has(key.getValue())) {
            throw fault(inner, key.getValue() + " is given twice.");
        }
        fields.set(key.getValue(), valueOf(pair.getValueNode(), inner));
    }

    private static Node nodeOf(JsonNode value, boolean inRow) {
        DumperOptions.FlowStyle style =
                inRow || value.isEmpty() ? DumperOptions.FlowStyle.FLOW : DumperOptions.FlowStyle.BLOCK;
        if (value.isObject()) {
            return new MappingNode(
                    Tag.MAP,
                    value.properties().stream()
                            .map(field -> new NodeTuple(textOf(field.getKey()), nodeOf(field.getValue(), inRow)))
                            .toList(),
                    style);
        }
        if (value.isArray()) {
            return new SequenceNode(
                    Tag.SEQ, value.valueStream().map(item -> nodeOf(item, true)).toList(), style);
        }
        if (value.isString()) {
            return textOf(value.asString());
        }
        return new ScalarNode(
                TYPES.resolve(NodeId.scalar, value.toString(), true),
                value.toString(),
                null,
                null,
                DumperOptions.ScalarStyle.PLAIN);
    }

    private static Node textOf(String text) {
        boolean quoted = NO_TEXT.matcher(text).matches() || text.chars().anyMatch(Character::isISOControl);
        return new ScalarNode(
                Tag.STR,
                text,
                null,
                null,
                quoted ? DumperOptions.ScalarStyle.DOUBLE_QUOTED : DumperOptions.ScalarStyle.PLAIN);
    }
}
