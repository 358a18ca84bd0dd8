package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.problem.Problem;
import java.io.StringReader;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** YAML as nodes with their lines. No object is made of it, so tags such as {@code !secret} do nothing. */
final class YamlTree {

    private static final int MOST_CHARS = 1 << 20;
    private static final int MOST_ALIASES = 5000;
    private static final int MOST_KEYS = 100;
    private static final int BYTES_FOR_A_CHAR = 30;

    private final IdentityHashMap<Node, Map<String, Node>> merged = new IdentityHashMap<>();

    static Node parse(String text) {
        if (text.length() > MOST_CHARS) {
            throw Problem.tooLarge("A YAML list has at most " + MOST_CHARS + " characters. Split the file.");
        }
        RequestMemory.hold((long) BYTES_FOR_A_CHAR * text.length());
        var options = new LoaderOptions();
        options.setMaxAliasesForCollections(MOST_ALIASES);
        options.setTagInspector(tag -> true);
        try {
            return Optional.ofNullable(new Yaml(options).compose(new StringReader(text)))
                    .orElseThrow(() -> Problem.invalid(1, null, "the file is empty."));
        } catch (MarkedYAMLException e) {
            throw Problem.invalid(
                    e.getProblemMark().getLine() + 1L, null, "this is not valid YAML: " + e.getProblem() + ".");
        } catch (YAMLException e) {
            throw Problem.invalid(1, null, "this is not valid YAML: " + e.getMessage() + ".");
        }
    }

    static long line(Node node) {
        return node.getStartMark().getLine() + 1L;
    }

    /** A single value counts as a list of one. */
    static List<Node> items(Node node) {
        return node instanceof SequenceNode list ? list.getValue() : List.of(node);
    }

    /** Empty for anything but a scalar. */
    static String text(@Nullable Node node) {
        if (!(node instanceof ScalarNode scalar) || scalar.getTag().equals(Tag.NULL)) {
            return "";
        }
        // Home Assistant reads YAML 1.1, in which 010 is eight.
        boolean octal = scalar.getTag().equals(Tag.INT) && scalar.getValue().matches("0[0-7]{1,20}");
        return octal ? Long.toString(Long.parseLong(scalar.getValue(), 8)) : scalar.getValue();
    }

    /** A mapping's fields, with those that {@code <<} brings in. Empty for any other node. */
    Map<String, Node> fields(Node node) {
        Map<String, Node> known = merged.get(node);
        if (known != null || !(node instanceof MappingNode mapping)) {
            return requireNonNullElse(known, Map.of());
        }
        // Stands in meanwhile, for a mapping that merges itself.
        merged.put(node, Map.of());
        var fields = new LinkedHashMap<String, Node>();
        var own = new HashSet<String>();
        for (NodeTuple field : mapping.getValue()) {
            String key = text(field.getKeyNode());
            if (key.equals("<<")) {
                items(field.getValueNode()).forEach(other -> fields(other).forEach(fields::putIfAbsent));
            } else if (own.add(key)) {
                fields.put(key, field.getValueNode());
            } else {
                throw Problem.invalid(
                        line(field.getKeyNode()),
                        key,
                        "is given twice. Check the indentation, and the dash before each entry.");
            }
            if (fields.size() > MOST_KEYS) {
                throw Problem.tooLarge("line " + line(node) + ": a YAML entry has at most " + MOST_KEYS + " keys.");
            }
        }
        merged.put(node, fields);
        return fields;
    }
}
