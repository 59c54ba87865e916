# `deployment.healthChecks`, in morph's shape.
{ lib, ... }:
let
  inherit (lib) types;
  defaults = import ../defaults.nix;
  declare = import ./declare.nix lib;

  common = declare defaults.check {
    description = {
      type = types.str;
      example = "etcd answers";
      description = "What the check is called when it fails.";
    };
    period = {
      type = types.ints.positive;
      example = 10;
      description = "Seconds between tries.";
    };
    timeout = {
      type = types.ints.positive;
      example = 30;
      description = "Seconds that one try may take.";
    };
  };

  checks = own: types.listOf (types.submodule { options = common // declare defaults.httpCheck own; });
in
{
  options = declare defaults.healthChecks {
    cmd = {
      type = checks {
        cmd = {
          type = types.nonEmptyListOf (import ./word.nix lib);
          example = [
            "etcdctl"
            "endpoint"
            "health"
          ];
          description = "The program and its arguments.";
        };
      };
      example = [ { cmd = [ "true" ]; } ];
      description = "Commands that have to exit with 0 on the node.";
    };
    http = {
      type = checks {
        scheme = {
          type = types.enum [
            "http"
            "https"
          ];
          example = "https";
          description = "The protocol.";
        };
        host = {
          type = types.nullOr types.str;
          example = "www.example.org";
          description = "The host to ask. Null is the node itself.";
        };
        port = {
          type = types.nullOr types.port;
          example = 8080;
          description = "The port. Null is the protocol's own.";
        };
        path = {
          type = types.str;
          example = "/healthz";
          description = "The path to ask for.";
        };
        headers = {
          type = types.attrsOf types.str;
          example.Host = "www.example.org";
          description = "Headers to send. They are written into the script, so they must hold no secret.";
        };
        insecureSSL = {
          type = types.bool;
          example = true;
          description = "Whether to accept any certificate.";
        };
      };
      example = [ { port = 8080; } ];
      description = "Requests that the node makes, and that have to be answered with a status below 400.";
    };
  };
}
