builtins.mapAttrs
  (name: deployment: {
    config = {
      inherit deployment;
      system.build.toplevel = derivation {
        inherit name;
        system = "x86_64-linux";
        builder = "/bin/sh";
      };
    };
  })
  {
    zone-a-router.tags = [ "routers" ];
    zone-a-server = {
      tags = [ "servers" ];
      dependsOn = [ "@routers" ];
    };
    zone-b-server = {
      tags = [ "servers" ];
      dependsOn = [ "@routers" ];
    };
    site-storage.dependsOn = [ "@routers, zone-a-*" ];
  }
