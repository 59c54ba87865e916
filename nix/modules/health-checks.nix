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
      description = "The check's name in the message when it fails.";
    };
    period = {
      type = types.ints.positive;
      example = 10;
      description = "How many seconds to wait between tries.";
    };
    timeout = {
      type = types.ints.positive;
      example = 30;
      description = "How many seconds one try may take.";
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
          description = "The program and its arguments. They do not pass through a shell.";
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
          description = "The host to ask. With null, the node asks itself.";
        };
        port = {
          type = types.nullOr types.port;
          example = 8080;
          description = "The port. With null, 80 or 443, according to the scheme.";
        };
        path = {
          type = types.str;
          example = "/healthz";
          description = "The path to ask for, which starts with a slash.";
        };
        headers = {
          type = types.attrsOf types.str;
          example.Host = "www.example.org";
          description = "Headers to send. They are written into the deploy script, so they must hold no secret.";
        };
        insecureSSL = {
          type = types.bool;
          example = true;
          description = "Whether to accept any certificate.";
        };
      };
      example = [ { port = 8080; } ];
      description = "HTTP requests that the node makes, and that have to be answered with a status below 400.";
    };
  };
}
